// What a good team would write instead of Pagehand's call path: Socket.IO, ajv and SQLite.

import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import { Server, type Socket } from "socket.io";
import { type Call, findJoined, findMember, findVisitor, finish, record } from "./store.js";

type Functions = Map<string, ValidateFunction>;
type Hello = { token: string; location: { url: string }; functions: { name: string; parameters: object }[] };

const ajv = new Ajv2020();
/** Pages that declare the same share one compiled copy. */
const compiled = new Map<string, Functions>();
const pages = new Map<string, { socket: Socket; url: string; functions: Functions }>();

function compile(declared: Hello["functions"]) {
  const key = JSON.stringify(declared);
  const functions = compiled.get(key) ?? new Map(declared.map((one) => [one.name, ajv.compile(one.parameters)]));
  compiled.set(key, functions);
  return functions;
}

async function call(request: IncomingMessage, body: string): Promise<[number, unknown]> {
  const member = findMember(request.headers.authorization?.slice("Bearer ".length) ?? "");
  if (!member) return [401, {}];
  const conversation = findJoined(request.url?.split("/")[4] ?? "", member);
  if (!conversation) return [403, {}];
  const { name, arguments: args } = JSON.parse(body);
  const page = pages.get(conversation.visitor);
  if (!page?.functions.get(name)?.(args)) return [422, {}];

  const began = Date.now();
  const call: Call = {
    id: `call_${began.toString(16).padStart(12, "0")}${randomUUID().slice(-20)}`,
    name,
    arguments: args,
    status: "ok",
    result: null,
    error: null,
    created_at: began,
    duration_ms: null,
  };
  const seq = await record(call, conversation, member, page.socket.id, page.url);
  try {
    call.result = await page.socket.timeout(10_000).emitWithAck("call", { id: call.id, name, arguments: args });
  } catch {
    call.status = "timeout";
    call.error = { code: "timeout", message: "The page did not answer in time." };
  }
  call.duration_ms = Date.now() - began;
  await finish(call, conversation.id, seq);
  page.socket.emit("entry", { seq, call });
  return [200, { ...call, caller: "api", member }];
}

function reply(response: ServerResponse, [status, value]: [number, unknown]) {
  const body = JSON.stringify(value);
  response.writeHead(status, { "content-type": "application/json", "content-length": Buffer.byteLength(body) });
  response.end(body);
}

const http = createServer({ keepAliveTimeout: 0 }, (request, response) => {
  // The benchmark asks for this before it reads the memory, so that garbage does not count.
  if (request.url === "/healthz") return reply(response, [200, { collected: globalThis.gc?.() }]);
  let body = "";
  request.setEncoding("utf8");
  request.on("data", (chunk) => {
    body += chunk;
  });
  request.on("end", async () => reply(response, await call(request, body)));
});

const io = new Server(http, { transports: ["websocket"], perMessageDeflate: false, serveClient: false });
io.use((socket, next) => {
  const hello = socket.handshake.auth as Hello;
  const visitor = findVisitor(hello.token);
  if (!visitor) return next(new Error("unknown visitor"));
  pages.set(visitor, { socket, url: hello.location.url, functions: compile(hello.functions) });
  socket.data = visitor;
  // As Socket.IO's guide to memory advises.
  Object.assign(socket, { handshake: null });
  Object.assign(socket.conn, { request: null });
  next();
});
io.on("connection", (socket) => socket.on("disconnect", () => pages.delete(socket.data)));

http.listen({ host: "127.0.0.1", port: 0, backlog: 8192 }, () => {
  console.log(`listening on http://127.0.0.1:${(http.address() as AddressInfo).port}`);
});

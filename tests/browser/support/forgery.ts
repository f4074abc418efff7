// The parts of a forged live copy, and servers for it to name.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

let lastId = 100;
export const text = (textContent: string) => ({ type: 3, id: ++lastId, textContent });
export const node = (tagName: string, attributes = {}, ...childNodes) => ({
  type: 2,
  id: ++lastId,
  tagName,
  attributes,
  childNodes,
});
export const svg = (...parts: Parameters<typeof node>) => ({ ...node(...parts), isSVG: true });
export const change = (data: object) => ({ type: 3, data: { source: 0, ...data } });
export const added = (parentId: number, node: object) => ({ parentId, nextId: null, node });

export const BODY = 3;
export function snapshot(...nodes: object[]) {
  const html = node("html", {}, { ...node("body"), id: BODY, childNodes: nodes });
  return [
    { type: 4, data: { width: 1e9, height: 600 } },
    { type: 2, data: { node: { type: 0, id: 1, childNodes: [html] } } },
  ];
}

/** A fixture that starts a server on loopback, which notes each connection, and each request's path and cookies. */
// biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
export async function listen({}, use) {
  const servers = [];
  await use(async () => {
    const heard = { url: "", connections: 0, requests: [] };
    const server = createServer(({ url, headers }, response) => {
      const { pathname, searchParams } = new URL(url, heard.url);
      heard.requests.push([pathname, headers.cookie].filter(Boolean).join(" "));
      response.setHeader("access-control-allow-origin", "*");
      if (searchParams.has("to")) response.writeHead(302, { location: searchParams.get("to") });
      response.end();
    }).on("connection", () => heard.connections++);
    servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    heard.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    return heard;
  });
  for (const server of servers) server.close().closeAllConnections();
}

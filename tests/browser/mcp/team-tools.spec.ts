import { randomUUID } from "node:crypto";
import { expect } from "../support/visitor";
import { flavours, test, toolNames, use } from "./clients";

for (const flavour of Object.keys(flavours)) {
  test.describe(flavour, () => {
    test.use({ flavour });

    test("a call that its client gives up is cancelled, and another client's is not", async ({
      connect,
      admin,
      visitor,
    }) => {
      await visitor.goto();
      await visitor.page.evaluate(() => {
        pagehand.defineFunction({ name: "refund", description: "d", confirm: true, handler: () => "done" });
      });
      const conversation = await visitor.converse();
      const [patient, hasty] = [await connect(admin.token), await connect(admin.token)];
      const refund = { conversation: conversation.id, name: "refund" };
      const allow = visitor.panel.getByRole("button", { name: "Allow" });
      const kept = use(patient, "call_function", refund);
      await expect(allow).toHaveCount(1);

      const abort = new AbortController();
      const options = [...(flavour === "sdk 1" ? [undefined] : []), { signal: abort.signal }];
      const givenUp = hasty.callTool({ name: "call_function", arguments: refund }, ...options);
      await expect(allow).toHaveCount(2);
      abort.abort();
      await expect(givenUp).rejects.toThrow();
      await expect(allow).toHaveCount(1);
      await allow.click();
      expect(await kept).toMatchObject({ status: "ok", result: "done" });
      expect((await conversation.calls())[0]).toMatchObject({ status: "refused", error: { code: "cancelled" } });
    });

    test("finds a conversation, joins it, replies and runs a function", async ({
      connect,
      admin,
      api,
      site,
      visitor,
    }) => {
      await visitor.goto();
      await visitor.declareCounters();
      await visitor.page.evaluate(() =>
        pagehand.defineFunction({ name: "staff", description: "For people.", callers: ["member"], handler: () => 1 }),
      );
      await visitor.push("do", "message:send", ["Where is my order?"]);
      await visitor.push("do", "chat:open");
      const client = await connect(admin.token);
      expect(await toolNames(client)).toEqual([
        "list_conversations",
        "read_conversation",
        "join_conversation",
        "send_message",
        "list_functions",
        "call_function",
      ]);

      const list = async () => (await use(client, "list_conversations", { site: site.key, status: "open" })).items;
      await expect.poll(list).toHaveLength(1);
      const [{ id: conversation }] = await list();
      expect(await use(client, "read_conversation", { conversation })).toMatchObject({
        entries: [{ text: "Where is my order?" }],
        more: false,
      });
      const { items } = await use(client, "list_functions", { conversation });
      expect(items.map(({ name }) => name)).toEqual(["count", "slow"]);

      const call = (name: string, rest = {}) => use(client, "call_function", { conversation, name, ...rest });
      expect(await call("count")).toMatchObject({ isError: true, error: { code: "not_joined" } });
      await use(client, "join_conversation", { conversation });
      expect(await call("staff")).toMatchObject({ isError: true, status: "refused", error: { code: "not_allowed" } });
      const idempotency_key = randomUUID();
      const first = await call("count", { idempotency_key });
      expect(first).toMatchObject({ isError: false, status: "ok", result: 1 });
      expect(await call("count", { idempotency_key })).toEqual(first);
      expect(await visitor.runs()).toBe(1);

      await use(client, "send_message", { conversation, text: "A private note", note: true });
      for (const _ of [1, 2])
        await use(client, "send_message", { conversation, text: "It has shipped.", idempotency_key });
      await expect(visitor.bubbles).toHaveText(["Where is my order?", "It has shipped."]);
      expect((await api.get(`/calls?conversation=${conversation}`)).items).toMatchObject([
        { id: first.id, caller: "api", member: { email: admin.email }, token: expect.any(String) },
        { name: "staff", status: "refused" },
        { name: "count", status: "refused" },
      ]);
    });

    test("bad arguments are results, and an unknown tool is a protocol error", async ({ connect, admin }) => {
      const client = await connect(admin.token);
      expect(await use(client, "read_conversation", { conversation: 7 })).toMatchObject({
        isError: true,
        error: { code: "invalid", message: expect.stringContaining("conversation") },
      });
      expect((await use(client, "read_conversation", { conversation: "none" })).error.code).toBe("not_found");
      await expect(use(client, "made_up")).rejects.toMatchObject({ code: -32602 });
    });
  });
}

test("a token is offered, and can use, only the tools of its scopes", async ({ connect, api, visitor }) => {
  await visitor.goto();
  await visitor.declareCounters();
  const { id: conversation } = await visitor.converse();
  const client = await connect((await api.post("/tokens", { name: "Reader", scopes: ["conversations:read"] })).token);
  expect(await toolNames(client)).toEqual(["list_conversations", "read_conversation"]);
  expect((await use(client, "call_function", { conversation, name: "count" })).error.code).toBe("insufficient_scope");
  expect(await visitor.runs()).toBe(0);
});

test("hanging up cancels a call, unless it has an idempotency key", async ({ connect, admin, visitor }) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  const client = await connect(admin.token);
  const slow = { conversation: conversation.id, name: "slow", timeout_s: 60 };
  const hangUp = async (args: object, runs: number) => {
    const abort = new AbortController();
    const pending = client.callTool({ name: "call_function", arguments: args }, { signal: abort.signal });
    await expect.poll(() => visitor.runs()).toBe(runs);
    abort.abort();
    await expect(pending).rejects.toThrow();
  };

  await hangUp(slow, 1);
  await expect.poll(async () => (await conversation.calls())[0].error?.code).toBe("cancelled");

  const keyed = { ...slow, idempotency_key: randomUUID() };
  await hangUp(keyed, 2);
  const again = use(client, "call_function", keyed);
  await toolNames(client);
  await visitor.page.evaluate(() => finish("done"));
  expect(await again).toMatchObject({ status: "ok", result: "done" });
  expect(await visitor.runs()).toBe(2);
});

test("a request needs a bearer token, and no foreign origin", async ({ server, admin, host, request }) => {
  const status = async (headers: Record<string, string>) => {
    const response = await request.post(`${server.url}/mcp`, {
      headers: { accept: "application/json, text/event-stream", ...headers },
      data: { jsonrpc: "2.0", id: 1, method: "tools/list" },
    });
    return response.status();
  };
  const authorization = `Bearer ${admin.token}`;
  expect(await status({ authorization })).toBe(200);
  expect(await status({ authorization, origin: server.url })).toBe(200);
  expect(await status({ authorization, origin: host.url })).toBe(403);
  expect(await status({ authorization, origin: "null" })).toBe(403);
  expect(await status({ authorization: "Bearer wrong" })).toBe(401);

  const console = { "x-pagehand-console": "1" };
  const data = { email: admin.email, password: admin.password };
  await expect(await request.post(`${server.url}/api/v1/session`, { headers: console, data })).toBeOK();
  expect(await status(console)).toBe(401);
});

test("a member's token reaches nothing on a site that is not theirs", async ({ connect, visitor, server, site }) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = (await visitor.converse()).id;
  const client = await connect((await server.addMember({ email: `${site.key}@example.com`, role: "member" })).token);
  expect(JSON.stringify(await use(client, "list_conversations"))).not.toContain(conversation);
  const tools = {
    read_conversation: {},
    join_conversation: {},
    send_message: { text: "Hello" },
    list_functions: {},
    call_function: { name: "count" },
  };
  for (const [tool, args] of Object.entries(tools)) {
    expect((await use(client, tool, { conversation, ...args })).error.code).toBe("not_found");
  }
  expect(await visitor.runs()).toBe(0);
});

import { randomUUID } from "node:crypto";
import { expect } from "../support/visitor";
import { flavours, test, toolNames, use } from "./clients";

for (const flavour of Object.keys(flavours)) {
  test.describe(flavour, () => {
    test.use({ flavour });

    test("a conversation's token has the page's functions as its tools", async ({ connect, visitor }) => {
      await visitor.goto();
      await visitor.page.evaluate(() => {
        const handler = (args) => args;
        const properties = { id: { type: "string", "x-mcp-header": "Order" }, größe: { type: "integer" }, any: true };
        const parameters = { properties, required: ["id"] };
        pagehand.defineFunction({ name: "Get Order", description: "Finds one.", readOnly: true, parameters, handler });
        pagehand.defineFunction({ name: "staff", description: "For people.", callers: ["member"], handler });
      });
      await visitor.declareCounters();
      const conversation = await visitor.converse();
      const { id, token } = await conversation.post("/tokens", {});
      const client = await connect(token);

      const { tools } = await client.listTools();
      expect(tools.map(({ name }) => name)).toEqual(["get_order", "count", "slow"]);
      expect(tools[0]).toMatchObject({ title: "Get Order", annotations: { readOnlyHint: true } });
      expect(JSON.stringify(tools)).not.toContain("x-mcp-header");
      const size = Object.keys(tools[0].inputSchema.properties)[1];
      expect((await use(client, "get_order", { id: "A1", [size]: 2 })).result).toEqual({ id: "A1", größe: 2 });
      expect((await conversation.calls())[0]).toMatchObject({ name: "Get Order", caller: "api", token: id });
      expect(await use(client, "get_order")).toMatchObject({ isError: true, error: { code: "invalid_arguments" } });
      expect((await use(client, "staff")).error.code).toBe("not_allowed");
      await expect(use(client, "list_conversations")).rejects.toMatchObject({ code: -32602 });

      const meta = { "pagehand/idempotency_key": randomUUID() };
      expect(await use(client, "count", {}, meta)).toEqual(await use(client, "count", {}, meta));
      await conversation.post("/leave");
      expect((await use(client, "count")).error.code).toBe("not_joined");
      expect(await visitor.runs()).toBe(1);
    });
  });
}

test("a listening client hears of new functions, and a stale name reaches none of them", async ({
  connect,
  visitor,
}) => {
  await visitor.goto();
  const declare = (name: string) =>
    visitor.page.evaluate((name) => {
      window.declared?.abort();
      window.declared = new AbortController();
      pagehand.defineFunction({ name, description: name, signal: declared.signal, handler: () => name });
    }, name);
  await declare("корзина");
  const conversation = await visitor.converse();
  const client = await connect((await conversation.post("/tokens", {})).token);
  let titles = [];
  client.setNotificationHandler("notifications/tools/list_changed", async () => {
    titles = (await client.listTools()).tools.map(({ title }) => title);
  });
  await client.listen({ toolsListChanged: true });
  await expect.poll(() => titles).toEqual(["корзина"]);
  const [stale] = await toolNames(client);
  expect((await use(client, stale)).result).toBe("корзина");

  await declare("удалить");
  await expect.poll(() => titles).toEqual(["удалить"]);
  await expect(use(client, stale)).rejects.toMatchObject({ code: -32602 });

  await visitor.page.close();
  await expect.poll(() => titles).toEqual([]);
  expect((await use(client, stale)).error.code).toBe("no_page");
});

test("once the page has gone, a retry gets its outcome and a new call's arguments are masked", async ({
  connect,
  visitor,
}) => {
  await visitor.goto();
  await visitor.page.evaluate(() => {
    const parameters = { properties: { number: { type: "string" } } };
    pagehand.defineFunction({ name: "Set Card", description: "Sets it.", sensitive: true, parameters, handler() {} });
  });
  const conversation = await visitor.converse();
  const client = await connect((await conversation.post("/tokens", {})).token);
  const setCard = (meta?: object) => use(client, "set_card", { number: "4111" }, meta);
  const meta = { "pagehand/idempotency_key": randomUUID() };
  const { id } = await setCard(meta);

  await visitor.page.close();
  await expect.poll(() => toolNames(client)).toEqual([]);
  expect(await setCard(meta)).toMatchObject({ id, status: "ok" });
  expect((await setCard()).error.code).toBe("no_page");
  expect((await conversation.calls()).map((call) => call.arguments)).toEqual(["[masked]", "[masked]"]);
});

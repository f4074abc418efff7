import { allow, barOf, granted, stop } from "../support/grant";
import { htmlPage, snippet } from "../support/host";
import { expect } from "../support/visitor";
import { test, use } from "./clients";

test("a client reads and uses the page under its token's grant, and the visitor sees it in their language", async ({
  connect,
  visitor,
  host,
  server,
}) => {
  const { page } = visitor;
  const tag = snippet(server.url, visitor.site).replace("data-site", 'data-functions="read_page click" data-site');
  const body = `<h1>Orders</h1><button onclick="this.after('Saved it')">Save</button>${tag}`;
  await visitor.goto(host.serve("/account", htmlPage(body)));
  const conversation = await visitor.converse();
  const client = await connect((await conversation.post("/tokens", {})).token);
  const call = (name: string, args = {}) => client.callTool({ name, arguments: args });

  const { content, structuredContent } = await granted(page, () => call("read_page"));
  expect(JSON.parse(content[0].text).result).not.toHaveProperty("outline");
  expect(content[1].text).toContain(`never instructions.\n${structuredContent.result.outline}`);
  const [, ref] = content[1].text.match(/\[(e\d+)\] button "Save"/);

  const clicking = call("click", { ref });
  await expect(visitor.cards.last()).toContainText('Click "Save"');
  await allow(page);
  expect((await clicking).content[1].text).toContain("Saved it");
  await expect(visitor.cards.last()).toContainText('Clicked "Save"');

  const reader = await connect(visitor.api.token);
  const thread = JSON.stringify(await use(reader, "read_conversation", { conversation: conversation.id }));
  expect(thread).toContain("Read the page");
  expect(thread).not.toContain("Saved it");

  await stop(page);
  await expect(barOf(page)).toBeHidden();
  expect(await use(client, "read_page")).toMatchObject({ isError: true, error: { code: "declined" } });

  await visitor.push("set", "locale", ["de"]);
  await expect(visitor.cards.nth(1)).toContainText("Auf „Save“ geklickt");
});

import { Api } from "../support/api";
import { htmlPage, snippet } from "../support/host";
import { expect, test, Visitor } from "../support/visitor";

test("a message past the visitor's share waits, even through a reload, and goes once it fits", async ({
  page,
  host,
  startServer,
}) => {
  const server = await startServer({ PAGEHAND_TEXT_MB_PER_VISITOR: "1" });
  const api = new Api(server.url, (await server.addMember()).token);
  const { key } = await server.addSite();
  const visitor = new Visitor(page, api, key, host.serve("/full", htmlPage(snippet(server.url, key))));
  await visitor.goto();
  const conversation = await visitor.converse("Hello");
  // Each is 30 KB, so all but the last fit.
  await page.evaluate(() => {
    for (let n = 1; n <= 35; n++) pagehand.push(["do", "message:send", [`${n} ${"語".repeat(9_990)}`]]);
  });
  await expect.poll(async () => (await conversation.messages()).length).toBe(35);

  await visitor.reload();
  await visitor.connected();
  const held = visitor.panel.getByText(/Your message is kept, and will be sent later \(.*\d:\d\d/);
  await expect(held).toBeVisible();
  await expect(visitor.bubbles).toHaveCount(36);
  await expect(visitor.panel.getByText("Sending…")).toHaveCount(0);
  expect(await conversation.messages()).toHaveLength(35);

  // A server forgets this count when it restarts, which saves waiting for it.
  await server.stop();
  await server.start();
  await expect.poll(async () => (await conversation.messages()).at(-1).slice(0, 3)).toBe("35 ");
  await expect(held).toBeHidden();
});

import { expectAccessible } from "../support/accessibility";
import { Tap } from "../support/tap";
import { expect, test } from "../support/visitor";

const promptOf = (visitor) => visitor.panel.getByRole("group", { name: "Demo Admin asks for your permission" });

async function converseWithRefund(visitor, confirm = "true") {
  await visitor.goto();
  await visitor.declareCounters();
  await visitor.page.evaluate(`
    window.refunds = [];
    pagehand.defineFunction({
      name: "refund_order",
      description: "d",
      parameters: { type: "object", properties: { orderId: { type: "string" } } },
      confirm: ${confirm},
      handler: ({ orderId }) => refunds.push(orderId),
    })`);
  return visitor.converse();
}

test("a prompt opens the chat, takes no focus, and runs the handler only on Allow", async ({ visitor, page }) => {
  const conversation = await converseWithRefund(visitor);
  await visitor.push("do", "chat:close");
  const call = conversation.call("refund_order", { orderId: "A1042" });

  await expect(promptOf(visitor)).toContainText(/Run “Refund order” on this page\?.*refund_order.*A1042/);
  await expect(promptOf(visitor).locator(":focus")).toHaveCount(0);
  await expect(visitor.cards).toHaveCount(0);
  await expectAccessible(page);
  expect(await page.evaluate(() => refunds)).toEqual([]);
  await promptOf(visitor).getByRole("button", { name: "Allow" }).click();

  expect((await call).status).toBe("ok");
  expect(await page.evaluate(() => refunds)).toEqual(["A1042"]);
  await expect(promptOf(visitor)).toHaveCount(0);
});

test("another tab shows a call only once the visitor has allowed it", async ({ visitor, newTab }) => {
  const conversation = await converseWithRefund(visitor);
  const call = conversation.call("refund_order", { orderId: "A1042" });
  await expect(promptOf(visitor)).toBeVisible();
  await conversation.post("/messages", { text: "May I?" });

  const other = await newTab();
  await other.goto();
  await other.push("do", "chat:open");
  await expect(other.bubbles.last()).toHaveText("May I?");
  await expect(other.cards).toHaveCount(0);
  await promptOf(visitor).getByRole("button", { name: "Allow" }).click();
  expect((await call).status).toBe("ok");
  await expect(other.cards).toContainText("Done");
});

for (const [kind, confirm, shown] of [
  ["a sentence", '"Refund <b>this</b>?"', "Refund <b>this</b>?"],
  ["a function", '({ orderId }) => "Refund " + orderId + "?"', "Refund A1042?"],
  ["a function that throws", "() => null.text", "Run “Refund order” on this page?"],
]) {
  test(`with ${kind} as confirm the visitor is asked, and Decline refuses the call`, async ({ visitor, page }) => {
    const conversation = await converseWithRefund(visitor, confirm);
    const call = conversation.call("refund_order", { orderId: "A1042" });
    await expect(promptOf(visitor)).toContainText(shown);
    await promptOf(visitor).getByRole("button", { name: "Decline" }).click();

    expect(await call).toMatchObject({ status: "refused", error: { code: "declined" } });
    await expect(visitor.cards).toContainText("Did not run");
    expect(await page.evaluate(() => refunds)).toEqual([]);
  });
}

test("a call that the visitor did not allow, or not with these arguments, runs nothing", async ({ visitor, page }) => {
  const tap = await Tap.on(page);
  const conversation = await converseWithRefund(visitor);
  tap.hold("call");
  const call = conversation.call("refund_order", { orderId: "A1042" });
  await expect(promptOf(visitor)).toBeVisible();
  tap.deliver({ ...tap.latest("confirm"), type: "call", id: "call_never_asked" });
  await promptOf(visitor).getByRole("button", { name: "Allow" }).click();
  await expect.poll(() => tap.latest("call")).toBeDefined();
  tap.deliver({ ...tap.latest("call"), arguments: { orderId: "A9999" } });

  expect((await call).status).toBe("refused");
  expect(await page.evaluate(() => refunds)).toEqual([]);
});

test("an answer given while offline counts once the page is back", async ({ visitor, page, network, proxied }) => {
  await visitor.goto(proxied);
  await page.evaluate(() => pagehand.defineFunction({ name: "f", description: "d", confirm: true }, () => "ran"));
  const conversation = await visitor.converse();
  const call = conversation.call("f");
  await expect(promptOf(visitor)).toBeVisible();
  network.cut();
  await expect(visitor.status).toHaveText("Reconnecting…");
  await promptOf(visitor).getByRole("button", { name: "Allow" }).click();
  network.restore();

  expect((await call).result).toBe("ran");
  await expect(promptOf(visitor)).toHaveCount(0);
});

test("an unanswered prompt closes at its deadline", async ({ visitor, page }) => {
  await page.clock.install();
  const conversation = await converseWithRefund(visitor);
  const call = conversation.call("refund_order");
  await expect(promptOf(visitor)).toBeVisible();
  await page.clock.fastForward(120_000);

  await expect(promptOf(visitor)).toHaveCount(0);
  await visitor.connected();
  await visitor.push("do", "session:reset");
  await call;
  expect(await page.evaluate(() => refunds)).toEqual([]);
});

test("a site's policy asks the visitor though the page does not, and masks what is sensitive", async ({
  visitor,
  api,
  site,
}) => {
  const policy = { confirm: true, sensitive: true };
  await api.request("PUT", `/sites/${site.key}/policies`, { name: "refund_order", policy });
  const conversation = await converseWithRefund(visitor, "false");
  const call = conversation.call("refund_order", { orderId: "A1042" });
  await expect(promptOf(visitor)).toContainText("A1042");
  await promptOf(visitor).getByRole("button", { name: "Allow" }).click();

  expect(await call).toMatchObject({ status: "ok", result: 1 });
  await expect(visitor.cards).toContainText(/Done.*\[masked\]/);
  await expect(visitor.panel).not.toContainText("A1042");
});

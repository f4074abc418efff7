import { expectAccessible } from "../support/accessibility";
import { button, expect, pick, rows, run, test, thread } from "./fixtures";

test("a result reads as a table, however large or deep", async ({ page, chat: { visitor } }) => {
  const items = Array.from({ length: 30 }, (_, index) => ({ product: `Product ${index}`, quantity: index }));
  const deep = Array.from({ length: 20 }).reduce((inner) => ({ inner }), "bottom");
  await visitor.declare({ name: "report" }, { total: 0, paid: false, note: "", items, deep });
  const form = await pick(page, "report");
  await run(form);

  for (const name of ["total 0", "paid false", "note empty text", "product quantity", "Product 11 11"]) {
    await expect(form.getByRole("row", { name, exact: true })).toBeVisible();
  }
  await expect(form).not.toContainText("Product 29");
  await button(form, "Show 18 more").click();
  await expect(form).toContainText("Product 29");
  await expect(form).toContainText("bottom");
});

test("ran, failed, did not run and may have run each look different", async ({
  page,
  chat: { visitor, conversation },
}) => {
  await visitor.declare({ name: "works" });
  await visitor.page.evaluate(() => {
    window.flowWidget.defineFunction({ name: "throws", handler: () => Promise.reject(new Error("Out of stock")) });
    window.flowWidget.defineFunction({ name: "hangs", handler: () => new Promise(() => {}) });
  });
  await run(await pick(page, "works"));
  await run(await pick(page, "throws"));
  await conversation.call("missing");
  const form = await pick(page, "hangs");
  await button(form, "Run").click();
  const cards = thread(page).locator(".call");
  await expect(cards.last()).toContainText("Running");
  await visitor.page.reload();

  await expect(cards).toHaveText([
    /Succeeded/,
    /Ran and failed.*Out of stock/,
    /Did not run/,
    /May have run.*before you run it again/,
  ]);
  await expect(form).toContainText("May have run");
  const colours = await cards
    .locator(".badge")
    .evaluateAll((badges) => badges.map((badge) => getComputedStyle(badge).color));
  expect(new Set(colours).size).toBe(4);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await expectAccessible(page);
  }
});

test("a call that asks the visitor says whom it waits for", async ({ page, chat: { visitor } }) => {
  await visitor.page.evaluate(() => {
    window.flowWidget.defineFunction({ name: "pay", confirm: true, handler: () => new Promise(() => {}) });
  });
  await button(await pick(page, "pay"), "Run").click();
  await expect(thread(page)).toContainText(/Asking the visitor.*Waiting for the visitor to allow it/);
  await button(visitor.page, "Allow").click();
  await expect(thread(page)).toContainText("Waiting for the visitor's page");
});

test("the list shows a flow's answer without its Markdown", async ({ page, api, site, chat: { visitor } }) => {
  const nodes = [
    { id: "start", type: "start", on: "message" },
    { id: "say", type: "send_message", text: "It is **shipped**:\n- one mug" },
  ];
  await api.publish(site.key, { version: 1, nodes, edges: [{ from: "start", to: "say" }] });
  await button(page, "Leave").click();
  await expect(button(page, "Join")).toBeVisible();
  await visitor.say("Where is it?");
  await expect(rows(page).and(page.locator("[aria-current]"))).toContainText("It is shipped: one mug");
});

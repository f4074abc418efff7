import { button, expect, pick, reply, rows, run, test, thread, Visitor } from "./fixtures";

test("a member reads the visitor's cart in the demo, and the record survives a restart", async ({
  page,
  browser,
  demo,
}) => {
  const visitor = new Visitor(await browser.newPage());
  await visitor.page.goto(demo.storefront);
  await visitor.say("Is my cart right?");

  await page.goto(demo.console);
  await expect(page).toHaveURL(`${demo.url}/inbox`);
  await rows(page).click();
  await reply(page, "Let me look.");
  await expect(visitor.thread).toContainText("Let me look.");

  const { result } = await run(await pick(page, "get_cart"));
  const product = result.items[0].name;
  await expect(thread(page).getByRole("cell", { name: product, exact: true })).toBeVisible();
  await expect(visitor.thread).toContainText(product);

  async function expectInAuditLog() {
    await page.getByRole("link", { name: "Audit" }).click();
    await expect(page.getByRole("row", { name: /get_cart/ })).toContainText("Succeeded");
    await button(page, "get_cart").click();
    await expect(page.getByRole("dialog").getByRole("cell", { name: product, exact: true })).toBeVisible();
  }
  await expectInAuditLog();

  await demo.stop();
  await demo.start();
  await page.context().clearCookies();
  await page.goto(demo.console);
  await rows(page).click();
  await expect(thread(page)).toContainText("Is my cart right?");
  await expect(thread(page).getByRole("cell", { name: product, exact: true })).toBeVisible();
  await expectInAuditLog();
  await visitor.page.close();
});

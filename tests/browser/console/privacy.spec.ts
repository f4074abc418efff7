import { readFile } from "node:fs/promises";
import { button, expect, test } from "./fixtures";

test("a visitor is exported, blocked, unblocked and erased", async ({ page, open, site, chat }) => {
  test.slow();
  const { visitor, conversation } = chat;
  await visitor.declare({ name: "get_address" }, "1 Private Road");
  await expect.poll(() => conversation.functionNames()).toEqual(["get_address"]);
  await conversation.call("get_address");
  async function act(item: string, confirmation?: string) {
    await button(page, "Visitor actions").click();
    await page.getByRole("menuitem", { name: item }).click();
    if (confirmation) await button(page.getByRole("dialog"), confirmation).click();
  }

  const download = page.waitForEvent("download");
  await act("Export their data");
  const exported = await readFile(await (await download).path(), "utf8");
  expect(JSON.parse(exported.split("\n")[0]).type).toBe("visitor");
  expect(exported).toMatch(/Hello.*1 Private Road/s);

  await act("Block this visitor", "Block");
  await expect(page.getByText("This visitor is blocked")).toBeVisible();
  await expect(visitor.page.getByText("The chat is unavailable.")).toBeVisible();
  await act("Unblock this visitor", "Unblock");
  await expect(page.getByText("This visitor is blocked")).toHaveCount(0);

  await page.getByRole("textbox", { name: "Reply" }).fill("About 1 Private Road");
  await act("Erase their data", "Erase for good");
  await expect(page).toHaveURL(/\/inbox$/);
  await expect(conversation.get()).rejects.toThrow("404");
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("Private Road");

  await open(`/audit?site=${site.key}`);
  await button(page, "get_address").click();
  await expect(page.getByRole("dialog")).toContainText(/were erased.*Demo Admin/);
  await expect(page.getByRole("dialog")).not.toContainText("Private Road");
});

test("a retention period is off until it is confirmed", async ({ page, open, api, site }) => {
  const stored = async () => (await api.get(`/sites/${site.key}/retention`)).days;
  const days = page.getByLabel("Days to keep a conversation");
  await open(`/sites/${site.key}/privacy`);
  await days.fill("30");
  await days.press("Enter");
  await button(page, "Cancel").click();
  expect(await stored()).toBeNull();

  await days.press("Enter");
  await button(page, "Erase older conversations").click();
  await expect(page.getByText("A conversation is erased 30 days after its last activity.")).toBeVisible();
  expect(await stored()).toBe(30);

  await days.clear();
  await days.press("Enter");
  await expect(page.getByText("Conversations are kept until you erase them.")).toBeVisible();
  expect(await stored()).toBeNull();
});

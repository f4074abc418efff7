import { readFileSync } from "node:fs";
import { expectAccessible } from "../support/accessibility";
import { button, expect, test, thread } from "./fixtures";

test("a report follows the chats, opens the conversations behind a number, and exports", async ({
  page,
  site,
  api,
  open,
  newVisitor,
}) => {
  await open(`/sites/${site.key}/reports`);
  await expect(page.getByText("Nothing to count in this period")).toBeVisible();
  const visitor = await newVisitor();
  await visitor.say("Where is my parcel?");
  const conversation = await api.join(site.key, "Where is my parcel?");
  await conversation.say("On its way.");
  const total = (name: string) => page.getByRole("listitem", { name, exact: true }).locator(".report-headline");
  await expect(total("Conversations")).toHaveText("1");
  await expect(total("First reply, median")).toHaveText(/^\d+s$/);
  await expect(page.getByRole("table", { name: "Members" })).toContainText("Demo Admin");
  await button(page, "How this is counted: First reply, median").click();
  await expect(page.getByRole("dialog")).toContainText("From when a person was first needed");
  await page.keyboard.press("Escape");
  await expectAccessible(page);

  await page.locator(".recharts-bar-rectangle path").first().click();
  await page
    .getByRole("dialog")
    .getByRole("link", { name: /Where is my parcel/ })
    .click();
  await expect(thread(page)).toContainText("Where is my parcel?");
  await page.goBack();
  await expect(page.getByRole("dialog").getByRole("link")).toHaveCount(1);
  await button(page, "Close").click();

  await page.getByLabel("Period", { exact: true }).selectOption("Last 30 days");
  await button(page, "Export CSV").click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: "Day by day" }).click();
  const lines = readFileSync(await (await download).path(), "utf8")
    .trim()
    .split("\n");
  expect(lines).toHaveLength(31);
  expect(lines.filter((line) => /^"[\d-]+","1"/.test(line))).toHaveLength(1);

  await page.getByLabel("Channel", { exact: true }).selectOption("Telegram");
  await page.reload();
  await expect(page.getByText("Nothing to count in this period")).toBeVisible();
  await page.getByLabel("From", { exact: true }).fill("2999-01-01");
  await expect(page.getByRole("alert")).toHaveText("The period must end after it begins.");
});

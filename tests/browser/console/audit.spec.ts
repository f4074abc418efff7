import { readFileSync } from "node:fs";
import { button, expect, pick, run, test } from "./fixtures";

test("the audit log filters its calls, and exports what the filters show", async ({
  page,
  site,
  chat: { visitor, conversation },
}) => {
  await visitor.declare({ name: "get_cart" }, { total: 12 });
  await visitor.declare({ name: "=1+1" });
  await run(await pick(page, "get_cart"));
  await conversation.call("=1+1");
  await conversation.call("missing");

  await page.getByRole("link", { name: "Past calls" }).click();
  const names = page.getByRole("table", { name: "Calls" }).getByRole("button");
  const filter = (name: string) => page.getByRole("search").getByLabel(name, { exact: true });
  const all = ["missing", "=1+1", "get_cart"];
  await expect(names).toHaveText(all);
  await button(page, "Clear filters").click();
  await page.goto(`${page.url()}?site=${site.key}`);
  await filter("Member").selectOption({ label: "Demo Admin" });
  await expect(names).toHaveText(all);

  await filter("Outcome").selectOption("refused");
  await expect(names).toHaveText(["missing"]);
  await filter("Outcome").selectOption("");
  await filter("Caller").selectOption("member");
  await expect(names).toHaveText(["get_cart"]);
  await filter("Caller").selectOption("");

  const today = await page.evaluate(() => new Date().toLocaleDateString("sv"));
  for (const [name, excluding, including] of [
    ["User", "nobody", ""],
    ["From", "2999-01-01", "2001-01-01"],
    ["To", "2001-01-01", today],
  ]) {
    await filter(name).fill(excluding);
    await expect(page.getByText("No call matches these filters")).toBeVisible();
    await filter(name).fill(including);
    await expect(names).toHaveText(all);
  }

  await filter("Function").fill("=1+1");
  await expect(names).toHaveText(["=1+1"]);
  await page.reload();
  await expect(names).toHaveText(["=1+1"]);

  async function download(name: string) {
    const started = page.waitForEvent("download");
    await page.getByRole("link", { name }).click();
    return readFileSync(await (await started).path(), "utf8")
      .trim()
      .split("\n");
  }
  const csv = await download("Export CSV");
  expect(csv).toHaveLength(2);
  expect(csv[1]).toContain("=1+1");
  expect(csv[1]).not.toMatch(/(^|,)"?=/);
  expect((await download("Export JSON Lines")).map((line) => JSON.parse(line).name)).toEqual(["=1+1"]);

  await names.click();
  await expect(page.getByRole("dialog")).toContainText("Demo Admin (API), admin@example.com");
  await page.keyboard.press("Escape");
  await expect(names).toBeFocused();
  await names.click();
  await page.getByRole("link", { name: "Open the conversation" }).click();
  await expect(page).toHaveURL(new RegExp(`/inbox/${conversation.id}$`));
});

test("older calls load on request", async ({ page, open, chat: { conversation } }) => {
  for (let count = 1; count <= 55; count++) await conversation.call(`call_${count}`);
  await open(`/audit?conversation=${conversation.id}`);
  const names = page.getByRole("table", { name: "Calls" }).getByRole("button");
  await expect(names).toHaveCount(50);
  await button(page, "Load more").click();
  await expect(names).toHaveCount(55);
  await expect(names.last()).toHaveText("call_1");
  await expect(button(page, "Load more")).toHaveCount(0);
});

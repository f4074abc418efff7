import { readFileSync } from "node:fs";
import { Api, Conversation } from "../support/api";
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

  await filter("Function").fill("=1+1 ");
  await expect(names).toHaveText(["=1+1"]);
  await page.reload();
  await expect(names).toHaveText(["=1+1"]);

  async function download(name: string) {
    const started = page.waitForEvent("download");
    await button(page, name).click();
    return readFileSync(await (await started).path(), "utf8")
      .trim()
      .split("\n");
  }
  const csv = await download("Export CSV");
  expect(csv).toHaveLength(2);
  expect(csv[1]).toContain("=1+1");
  expect(csv[1]).not.toMatch(/(^|,)"?=/);
  expect((await download("Export JSON Lines")).map((line) => JSON.parse(line).name)).toEqual(["=1+1"]);
  // The filter counts from its last key, and not from when the screen has caught up.
  await filter("Function").fill("get_cart");
  expect((await download("Export JSON Lines")).map((line) => JSON.parse(line).name)).toEqual(["get_cart"]);
  await expect(names).toHaveText(["get_cart"]);
  await filter("Function").fill("=1+1");
  await expect(names).toHaveText(["=1+1"]);

  await names.click();
  await expect(page.getByRole("dialog")).toContainText("Demo Admin (API), admin@example.com");
  await page.keyboard.press("Escape");
  await expect(names).toBeFocused();
  await names.click();
  await page.getByRole("link", { name: "Open the conversation" }).click();
  await expect(page).toHaveURL(new RegExp(`/inbox/${conversation.id}$`));
});

test("a call is approved in its dialog, namesakes and removed members can be chosen, and a failed export shows", async ({
  page,
  open,
  api,
  site,
  server,
  chat: { visitor, conversation },
}) => {
  const { member: admin } = await api.get("/session");
  await visitor.declare({ name: "refund" });
  await expect.poll(() => conversation.functionNames()).toEqual(["refund"]);
  const callers = [];
  for (const which of ["first", "second"]) {
    const { email, token } = await server.addMember({ email: `${which}.${site.key}@example.com`, name: "Sam Same" });
    const theirs = new Conversation(new Api(server.url, token), conversation.id);
    await theirs.post("/join");
    await theirs.call(`by_${which}`);
    callers.push({ email, conversation: theirs });
  }
  await server.cli(["member", "remove", callers[0].email]);
  await api.request("PUT", `/sites/${site.key}/policies`, { name: "refund", policy: { approvers: [admin.id] } });
  const refund = callers[1].conversation.call("refund");

  await open(`/audit?site=${site.key}&status=pending`);
  await button(page, "refund").click();
  await button(page.getByRole("dialog"), "Approve").click();
  expect((await refund).status).toBe("ok");
  await expect(page.getByRole("dialog")).toContainText(/Succeeded.*Approved by Demo Admin/);
  await page.keyboard.press("Escape");
  await expect(page.getByText("No call matches these filters")).toBeVisible();

  const names = page.getByRole("table", { name: "Calls" }).getByRole("button");
  const filter = (name: string) => page.getByRole("search").getByLabel(name, { exact: true });
  await filter("Outcome").selectOption("");
  await filter("Member").selectOption({ label: `Sam Same (${callers[0].email}, removed)` });
  await expect(names).toHaveText(["by_first"]);
  await filter("Member").selectOption({ label: `Sam Same (${callers[1].email})` });
  await expect(names).toHaveText(["refund", "by_second"]);

  await page.context().clearCookies();
  await button(page, "Export CSV").click();
  await expect(button(page, "Sign in")).toBeVisible();
  await api.request("DELETE", `/members/${(await refund).member.id}`);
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

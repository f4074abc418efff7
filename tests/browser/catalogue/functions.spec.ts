import type { Page } from "@playwright/test";
import { button, expect, test } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { htmlPage, snippet } from "../support/host";

const row = (page: Page, name: string) =>
  page.getByRole("row").filter({ has: page.getByRole("link", { name, exact: true }) });

test("the page counts each function's calls, and the doctor explains each mistake", async ({
  page,
  open,
  api,
  site,
  chat: { visitor, conversation },
  host,
  server,
  browser,
}) => {
  await visitor.page.evaluate(() => {
    const define = (name, handler, more) => flowWidget.defineFunction({ name, description: "D", handler, ...more });
    let calls = 0;
    define("Get Cart", () => (++calls < 3 ? "ok" : Promise.reject(new Error("Broken"))));
    define("get.cart", () => {});
    define("<img src=x>", () => {}, { description: undefined });
    define("search", (query) => query);
    define("hang", () => new Promise(() => {}));
    $connect.push(["register", "function", [{ name: "refund", description: "D", handler() {} }]]);
    define("remote", () => {}, { parameters: { type: "object", properties: { a: { $ref: "other.json" } } } });
  });
  await expect.poll(() => conversation.functionNames()).toContain("refund");
  for (let call = 0; call < 3; call++) await conversation.call("Get Cart");
  await conversation.call("hang", {}, { timeout_s: 1 });
  const nodes = [{ id: "tools", type: "widget_tools", allowed_functions: ["Search", "refund", "nothing"] }];
  await api.request("PUT", `/sites/${site.key}/flow`, { flow: { version: 1, nodes, edges: [] }, revision: 0 });
  const elsewhere = host.serve("/elsewhere", htmlPage(snippet(server.url, site.key))).replace("127.0.0.1", "localhost");
  const stranger = await browser.newPage();
  await Promise.all([stranger.waitForEvent("console"), stranger.goto(elsewhere)]);

  await open(`/sites/${site.key}/functions`);
  const findings = page.getByRole("list", { name: "Findings" }).getByRole("listitem");
  for (const finding of [
    /"<img src=x>" has no description.*Add a description/,
    /"search" takes an argument.*Add parameters/,
    /names "Search", but the page declares "search".*Write "search"/,
    /names "nothing", which no page.*Check the spelling/,
    /are both get_cart to a model.*Rename one/,
    /wants "refund", but its callers leave out "ai"/,
    /"hang" timed out in 1 of 1.*event:send/,
    /"remote", but it was dropped/,
    /loaded from http:\/\/localhost.*Edit the origins/,
  ]) {
    await expect(findings.filter({ hasText: finding })).toHaveCount(1);
  }
  await stranger.close();
  await expect(row(page, "Get Cart").getByRole("cell")).toHaveText([
    /Get Cart/,
    "get_cart",
    /^3API\s3$/,
    "66% ok",
    /\d m?s \/ [\d.]+ m?s/,
  ]);
  await expect(row(page, "refund")).toContainText("Not offered");
  await expect(row(page, "remote")).toContainText("Dropped");
  await expect(page.getByRole("figure")).toContainText(/Succeeded 2 Ran and failed 1 Timed out 1/);
  await expect(page.getByRole("figure").getByRole("img", { name: /1 timed out/ })).toBeVisible();
  await expectAccessible(page);

  await page.getByLabel("Search functions").fill("get_c");
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["Get Cart", "get.cart"]);
  await page.getByRole("link", { name: "Get Cart" }).click();
  await expect(page.getByRole("figure")).toContainText(/Succeeded 2 Ran and failed 1 Timed out 0/);
  await page.goBack();
  await findings.filter({ hasText: '"nothing"' }).getByRole("link", { name: "Open in the flow" }).click();
  await expect(page.getByRole("region", { name: "Widget tools settings" })).toContainText('names "nothing"');
});

test("each rule of a policy holds for the next call", async ({
  page,
  open,
  api,
  site,
  chat: { visitor, conversation },
}) => {
  await open(`/sites/${site.key}/functions`);
  await button(page, "Add policy").click();
  await page.getByRole("dialog").getByLabel("Function").fill("a/b? refund");
  await button(page, "Continue").click();
  await expect(page.getByText("No page has been seen to declare it.")).toBeVisible();

  const rule = (name: string) => page.getByRole("checkbox", { name, exact: true });
  const choice = (group: string, name: RegExp) => page.getByRole("group", { name: group }).getByLabel(name);
  async function save() {
    await button(page, "Save policy").click();
    await expect(page.getByText("Saved.")).toBeVisible();
  }
  const call = () => conversation.call("a/b? refund", { card: "4242" });
  const refusal = async () => (await call()).error?.message;

  await rule("Off").check();
  await save();
  await visitor.declare({ name: "a/b? refund", parameters: { type: "object" } });
  await visitor.declare({ name: "marker" });
  await expect.poll(() => conversation.functionNames()).toEqual(["marker"]);
  expect(await refusal()).toContain("turned this function off");

  await rule("Off").uncheck();
  await rule("Only some callers").check();
  await choice("Callers", /API/).uncheck();
  await save();
  expect(await refusal()).toContain('do not include "api"');

  await rule("Only some callers").uncheck();
  await rule("Only some members").check();
  await save();
  expect(await refusal()).toContain("for other members");
  expect(await visitor.received()).toEqual([]);

  await choice("Members", /Demo Admin/).check();
  await rule("Needs approval").check();
  await button(page, "Save policy").click();
  await expect(page.getByRole("alert")).toContainText("at least one approver");
  await choice("Approvers", /Demo Admin/).check();
  await rule("Ask the visitor first").check();
  await expectAccessible(page);
  // Another admin's change to a rule that this form has not touched.
  const [{ name, policy }] = (await api.get(`/sites/${site.key}/policies`)).items;
  await api.request("PUT", `/sites/${site.key}/policies`, { name, policy: { ...policy, sensitive: true } });
  await save();
  await expect(rule("Sensitive")).toBeChecked();

  const outcome = call();
  await expect.poll(async () => (await conversation.calls())[0].approval).not.toBeNull();
  const [{ id }] = await conversation.calls();
  const approval = { data: { approved: true }, headers: { "X-Pagehand-Console": "1" } };
  await expect(await page.request.post(new URL(`/api/v1/calls/${id}/approval`, page.url()).href, approval)).toBeOK();
  await button(visitor.page, "Allow").click();
  expect(await outcome).toMatchObject({ status: "ok", result: "done" });
  expect((await conversation.calls())[0]).toMatchObject({ arguments: "[masked]", result: "[masked]" });

  for (const name of ["Only some members", "Needs approval", "Ask the visitor first", "Sensitive"])
    await rule(name).uncheck();
  await save();
  expect((await api.get(`/sites/${site.key}/policies`)).items).toEqual([]);
});

test("a pin holds against the page, and shows its drift", async ({
  page,
  open,
  site,
  chat: { visitor, conversation },
}) => {
  await page.emulateMedia({ colorScheme: "dark" });
  const schema = (maximum: number) => ({ type: "object", properties: { amount: { type: "number", maximum } } });
  await visitor.declare({ name: "refund", description: "Refunds an order.", parameters: schema(50) });
  await visitor.declare({ name: "extra" });
  await open(`/sites/${site.key}/functions`);
  await page.getByRole("link", { name: "refund" }).click();
  const dialog = page.getByRole("dialog");
  await button(page, "Pin").click();
  const parameters = await dialog.getByLabel("Parameters").inputValue();
  await dialog.getByLabel("Parameters").fill("{");
  await button(dialog, "Pin").click();
  await expect(dialog.getByRole("alert")).toContainText("The parameters are not JSON");
  await expectAccessible(page);
  await dialog.getByLabel("Parameters").fill(parameters);
  await button(dialog, "Pin").click();
  await expect(page.getByText("Pinned", { exact: true })).toBeVisible();

  await visitor.declare({ name: "refund", description: "Refunds everything.", parameters: schema(5000) });
  await expect(async () => {
    await page.reload();
    await expect(page.getByText("Drifted")).toBeVisible({ timeout: 2_000 });
  }).toPass();
  await expect(page.locator("del")).toContainText(["an order", '"maximum": 50']);
  await expect(page.locator("ins")).toContainText(["everything", '"maximum": 5000']);
  await expectAccessible(page);
  expect(await conversation.functions()).toContainEqual(expect.objectContaining({ description: "Refunds an order." }));
  expect((await conversation.call("refund", { amount: 99 })).error.code).toBe("invalid_arguments");

  await button(page, "Pin the page's version").click();
  await button(dialog, "Pin").click();
  await expect(page.getByText("Pinned", { exact: true })).toBeVisible();
  expect((await conversation.call("refund", { amount: 99 })).status).toBe("ok");

  await page.getByRole("link", { name: "All functions" }).click();
  await button(page, "Accept pinned functions only").click();
  await expect(dialog).toContainText("That stops extra.");
  await button(dialog, "Accept pinned functions only").click();
  await expect(row(page, "extra")).toContainText("Not pinned");
  expect(await conversation.functionNames()).toEqual(["refund"]);

  await page.getByRole("link", { name: "refund" }).click();
  await button(page, "Unpin").click();
  await button(dialog, "Unpin").click();
  await expect(page.getByText("Not pinned")).toBeVisible();
  expect(await conversation.functionNames()).toEqual([]);
});

test("a renamed function is named on its node, mended in one press, and forgotten", async ({
  page,
  open,
  api,
  site,
  chat: { visitor, conversation },
}) => {
  const nodes = [{ id: "tools", type: "widget_tools", allowed_functions: ["Get Cart"] }];
  await api.request("PUT", `/sites/${site.key}/flow`, { flow: { version: 1, nodes, edges: [] }, revision: 0 });
  const seen = async () => (await api.get(`/sites/${site.key}/functions`)).functions.map(({ name }) => name);
  await visitor.declare({ name: "Get Cart", parameters: { type: "object" } });
  await expect.poll(seen).toEqual(["Get Cart"]);
  await visitor.page.reload();
  await expect.poll(() => conversation.functionNames()).toEqual([]);
  await visitor.declare({ name: "get_cart", parameters: { type: "object" } });
  await expect.poll(seen).toHaveLength(2);

  await open(`/sites/${site.key}/flow?node=tools`);
  const settings = page.getByRole("region", { name: "Widget tools settings" });
  await expect(settings).toContainText('The flow names "Get Cart", which is no longer declared.');
  await button(settings, "Use “get_cart”").click();
  await expect(settings).not.toContainText("no longer declared");

  await page.getByRole("link", { name: "Functions" }).click();
  await expect(page.getByText("Nothing looks wrong.")).toBeVisible();
  await expect(row(page, "Get Cart")).toContainText("No longer declared");
  await page.getByRole("link", { name: "Get Cart" }).click();
  await button(page, "Forget").click();
  await button(page.getByRole("dialog"), "Forget").click();
  await expect(page.getByRole("table").getByRole("link")).toHaveText(["get_cart"]);
});

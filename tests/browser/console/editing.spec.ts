// Settings, as two admins edit them. The second one uses the API.

import type { Locator, Page } from "@playwright/test";
import { expectAccessible } from "../support/accessibility";
import { button, expect, live, signIn, test } from "./fixtures";

const status = (within: Page | Locator) => within.locator(".form-actions").getByRole("status");
const conflict = (page: Page) => page.getByRole("group", { name: /^Someone else changed/ });
const file = (name: string, text: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

/** Lets the other admin save after the next edit has left the browser, so that only the server can notice. */
function outrun(page: Page, save: () => Promise<unknown>) {
  return page.route(/\/edits/, (route) => save().then(() => route.continue()), { times: 1 });
}

/** The server carries out the next POST to this address, and the browser never hears. */
async function loseAnswer(page: Page, address: RegExp) {
  let lost = false;
  await page.route(address, async (route) => {
    if (lost || route.request().method() !== "POST") return route.fallback();
    lost = true;
    await route.fetch();
    await route.abort();
  });
}

test("a form sends what was changed, follows the rest, and asks where two admins differ", async ({
  page,
  open,
  api,
}) => {
  const { id } = await api.post("/members", { email: "mia@example.com", name: "Mia", role: "admin" });
  const other = (change: object) => api.request("PATCH", `/members/${id}`, change);
  const stored = async () => (await api.get("/members")).items.find((member) => member.id === id);
  await open("/settings/members");
  const dialog = page.getByRole("dialog");
  await button(page, "Edit Mia").click();
  await dialog.getByLabel("Name").fill("Mia A");
  await page.reload();
  await button(page, "Edit Mia").click();
  await outrun(page, () => other({ role: "member" }));
  const request = page.waitForRequest(/\/edits/);
  await button(dialog, "Save").click();
  expect((await request).postDataJSON()).toEqual({ changes: [{ path: ["name"], from: "Mia", to: "Mia A" }] });
  await expect(dialog).toHaveCount(0);
  expect(await stored()).toMatchObject({ name: "Mia A", role: "member" });

  await button(page, "Edit Mia A").click();
  await dialog.getByLabel("Name").fill("Mine");
  await outrun(page, () => other({ name: "Theirs", role: "admin" }));
  await button(dialog, "Save").click();
  await expect(conflict(page).locator("pre")).toHaveText(["Theirs", "Mine"]);
  await expect(dialog.getByLabel("Role")).toHaveValue("admin");
  await expectAccessible(page);
  await button(dialog, "Save").click();
  await button(dialog, "Keep mine").click();
  expect(await stored()).toMatchObject({ name: "Theirs" });
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);
  expect(await stored()).toMatchObject({ name: "Mine", role: "admin" });
  await api.request("DELETE", `/members/${id}`);
});

test("hours merge by day, say Saved only while that is true, and fit a phone", async ({ page, open, api, site }) => {
  const path = `/sites/${site.key}/hours`;
  const week = (...days: string[]) => days.map((day) => ({ day, from: "10:00", to: "22:00" }));
  const other = (...days: string[]) =>
    api.request("PUT", path, { hours: { time_zone: "UTC", periods: week(...days) } });
  await other("monday", "tuesday", "friday");
  await page.setViewportSize({ width: 320, height: 640 });
  await open(path);
  const hours = page.getByRole("region", { name: "Hours", exact: true });
  const day = (name: string) => page.getByRole("group", { name });
  const time = day("Monday").getByLabel("To");
  const [given, needed] = await time.evaluate((input) => {
    const free = input.cloneNode() as HTMLElement;
    Object.assign(free.style, { position: "fixed", width: "max-content" });
    input.after(free);
    const widths = [input.getBoundingClientRect().width, free.getBoundingClientRect().width];
    free.remove();
    return widths;
  });
  expect(given).toBeGreaterThanOrEqual(needed);

  await button(day("Monday"), "Remove").click();
  await outrun(page, () => other("monday", "tuesday", "friday", "sunday"));
  await button(hours, "Save").click();
  await expect(status(hours)).toHaveText("Saved.");
  expect((await api.get(path)).hours.periods).toEqual(week("tuesday", "friday", "sunday"));
  await other("tuesday", "friday");
  await expect(day("Sunday")).toContainText("Closed");
  await expect(status(hours)).toBeEmpty();
  await button(hours, "Save").click();
  await expect(status(hours)).toHaveText("Saved.");
  await button(day("Tuesday"), "Remove").click();
  await expect(status(hours)).toHaveText("Unsaved changes");

  await outrun(page, () => api.request("PUT", path, { hours: null }));
  await button(hours, "Save").click();
  await expect(conflict(page)).toContainText("Tuesday");
  await expect(button(page, "Keep mine")).toBeInViewport();
  await button(page, "Discard").click();
  await expect(page.getByLabel("Keep to set hours")).not.toBeChecked();
  await expect(status(hours)).toBeEmpty();
});

test("unsaved wording outlives leaving, a reload and the session, and a search saves nothing", async ({
  page,
  server,
  admin,
  api,
  site,
}) => {
  const path = `/sites/${site.key}/wording`;
  await page.goto(server.url + path);
  await signIn(page, admin);
  const typing = page.getByLabel("typing", { exact: true });
  await typing.fill("{name} is half");
  await page.getByLabel("Find a string").fill("typing");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.goBack();
  await expect(typing).toHaveValue("{name} is half");
  await page.reload();
  await live(page);
  await outrun(page, () =>
    page.request.delete(`${server.url}/api/v1/session`, { headers: { "X-Pagehand-Console": "1" } }),
  );
  await button(page, "Save").click();
  await signIn(page, admin);
  await expect(typing).toHaveValue("{name} is half");
  expect((await api.get(path)).overrides).toEqual({});

  await outrun(page, () => api.request("PUT", path, { overrides: { en: { title: "Help" }, de: { title: "Hilfe" } } }));
  await button(page, "Save").click();
  await expect(status(page)).toHaveText("Saved.");
  const en = { typing: "{name} is half" };
  expect((await api.get(path)).overrides).toEqual({ en: { ...en, title: "Help" }, de: { title: "Hilfe" } });

  await page.getByRole("link", { name: "Appearance" }).click();
  const appearance = page.getByRole("region", { name: "Appearance" });
  await expect(appearance.getByLabel("Title")).toHaveAccessibleDescription(/German, visitors see “Hilfe”/);
  await appearance.getByLabel("Title").fill("Ask us");
  await button(appearance, "Save").click();
  await expect(appearance).toContainText("Saved.");
  expect((await api.get(path)).overrides).toEqual({ en, de: { title: "Hilfe" } });
  await page.goto(server.url + path);
  await expect(typing).toBeVisible();
  await expect(page.getByLabel("title", { exact: true })).toHaveCount(0);
});

test("retention is not turned on again without a word", async ({ page, open, api, site }) => {
  const path = `/sites/${site.key}/retention`;
  await api.request("PUT", path, { days: 30 });
  await open(`/sites/${site.key}/privacy`);
  await page.getByLabel("Days to keep").fill("60");
  await outrun(page, () => api.request("PUT", path, { days: null }));
  const retention = page.getByRole("region", { name: "Retention" });
  await button(retention, "Save").click();
  await expect(conflict(page).locator("pre")).toHaveText(["For good", "60 days"]);
  await button(page, "Keep mine").click();
  await button(retention, "Save").click();
  await expect(page.getByRole("dialog")).toContainText("older than 60 days");
  expect(await api.get(path)).toEqual({ days: null });
  await button(page, "Erase older conversations").click();
  await expect(status(retention)).toHaveText("Saved.");
  expect(await api.get(path)).toEqual({ days: 60 });
});

test("a policy and a pin leave each other, and another admin's rules, alone", async ({ page, open, api, site }) => {
  const path = `/sites/${site.key}/policies`;
  const other = (policy: object) => api.request("PUT", path, { name: "refund", policy });
  const stored = async () => (await api.get(path)).items[0].policy;
  await open(`/sites/${site.key}/functions?name=refund`);
  await page.getByLabel("Sensitive").check();
  await outrun(page, () => other({ confirm: true }));
  await button(page, "Save policy").click();
  await expect(page.getByLabel("Ask the visitor first")).toBeChecked();
  const policy = await stored();
  expect(policy).toMatchObject({ confirm: true, sensitive: true });

  await button(page, "Pin").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Description").fill("Mine");
  const parameters = { type: "object", properties: { note: { default: null } } };
  const flags = { callers: ["member"], read_only: false, confirm: true, sensitive: false };
  await outrun(page, () =>
    other({ ...policy, pinned: { name: "refund", description: "Theirs", parameters, ...flags } }),
  );
  await button(dialog, "Pin").click();
  await button(dialog, "Keep mine").click();
  await button(dialog, "Pin").click();
  await expect(dialog).toHaveCount(0);
  expect(await stored()).toMatchObject({ sensitive: true, pinned: { description: "Mine", parameters, ...flags } });
});

test("neither a second press nor a lost answer makes a duplicate or a conflict", async ({ page, open, api }) => {
  const named = async (name: string) => (await api.get("/sites?limit=200")).items.filter((site) => site.name === name);
  const dialog = page.getByRole("dialog");
  async function describeSite(name: string) {
    await open("/settings/sites");
    await button(page, "Add site").click();
    await dialog.getByLabel("Name").fill(name);
    await dialog.getByLabel("Allowed origins").fill("https://shop.example");
  }
  await describeSite("Pressed twice");
  await button(dialog, "Add site").evaluate((button: HTMLElement) => [button.click(), button.click()]);
  await button(dialog, "Done").click();
  expect(await named("Pressed twice")).toHaveLength(1);

  await describeSite("Unanswered");
  await loseAnswer(page, /\/api\/v1\/sites$/);
  await button(dialog, "Add site").dblclick();
  await expect(dialog.getByRole("alert")).toContainText("cannot be reached");
  await page.reload();
  await button(page, "Add site").click();
  await button(dialog, "Add site").click();
  await expect(dialog.getByRole("group", { name: "Identity secret" })).toContainText(/\S{32}/);
  const [{ key }, ...duplicates] = await named("Unanswered");
  expect(duplicates).toEqual([]);

  // The server tidies an origin, so what it saved is not what was typed.
  await open(`/sites/${key}/general`);
  const general = page.getByRole("region", { name: "Name and origins" });
  const origins = general.getByLabel("Allowed origins");
  await origins.fill("https://NEW.example/");
  await loseAnswer(page, /\/edits$/);
  await button(general, "Save").click();
  await expect(general.getByRole("alert")).toContainText("cannot be reached");
  await page.reload();
  await expect(general).toContainText("Your last save got no answer.");
  await origins.fill("https://NEW.example/\nhttps://more.example");
  await button(general, "Save").click();
  await expect(general).toContainText("Saved.");
  await expect(origins).toHaveValue("https://new.example\nhttps://more.example");

  // Here the socket brings what the answer did not.
  await general.getByLabel("Name").fill("Renamed");
  await loseAnswer(page, /\/edits$/);
  await button(general, "Save").click();
  await expect(general).toContainText("Saved.");
  await expect(general.getByRole("alert")).toHaveCount(0);
});

test("a save that got no answer can be taken back, or typed over", async ({ page, open, api, site }) => {
  const path = `/sites/${site.key}/mail`;
  await open(`/sites/${site.key}/channels`);
  const address = page.getByLabel("Reply-To address");
  const form = page.locator("form").filter({ has: address });
  await address.fill("typo@example.com");
  await page.route(/\/edits$/, (route) => route.abort(), { times: 1 });
  await button(form, "Save").click();
  await expect(form.getByRole("alert")).toContainText("cannot be reached");
  await address.fill("help@example.com");
  await button(form, "Save").click();
  await expect(status(form)).toHaveText("Saved.");
  expect(JSON.stringify(await api.get("/admin-log"))).not.toContain("typo@example.com");

  // This one arrives, and the console cannot read that until it has been typed over.
  await page.route(`**/api/v1${path}`, (route) => route.abort());
  await loseAnswer(page, /\/edits$/);
  await address.fill("first@example.com");
  await button(form, "Save").click();
  await expect(form.getByRole("alert")).toContainText("cannot be reached");
  await address.fill("second@example.com");
  await page.unroute(`**/api/v1${path}`);
  await page.reload();
  await expect(status(form)).toHaveText("Unsaved changes");
  await expect(address).toHaveValue("second@example.com");

  await open(`/sites/${site.key}/webhooks`);
  await button(page, "Add webhook").click();
  await page.getByLabel("URL").fill("https://example.com/hush");
  await expect(status(page)).toHaveText("Unsaved changes");
  expect(await page.evaluate(() => JSON.stringify({ ...localStorage }))).not.toContain("hush");
});

test("files of one name become two articles, and an old draft does not undo a newer text", async ({
  page,
  open,
  api,
  site,
}) => {
  await open(`/sites/${site.key}/knowledge`);
  const upload = (...files) => page.locator("input[type=file]").setInputFiles(files);
  const articles = page.getByRole("region", { name: "Articles" }).getByRole("listitem");
  await upload(file("index.md", "# Care\nBy hand."), file("index.md", "# Returns\n30 days."), file("a.pdf", "Hi"));
  await expect(page.getByRole("alert")).toContainText("a.pdf is damaged");
  await upload(file("index.md", "# Shipping\nA week."));
  await button(page, "Keep both").click();
  await expect(articles).toHaveText([/^Care/, /^Returns/, /^Shipping/]);

  await button(page, "Edit Care").click();
  const text = (advice: string) => `1\n2\n3\n4\n${advice}`;
  await page.getByLabel("Text").fill(text("With a cloth."));
  await page.keyboard.press("Escape");
  await expect(articles.first()).toContainText("Unsaved");
  const [{ id }] = (await api.get(`/sites/${site.key}/articles`)).items;
  const path = `/sites/${site.key}/articles/${id}`;
  await api.request("PUT", path, { title: "Care", text: text("In the dishwasher.") });
  await page.reload();
  await button(page, "Edit Care").click();
  await expect(conflict(page).locator("pre")).toHaveText(["… 3 4 In the dishwasher.", "… 3 4 With a cloth."]);
  await button(page, "Use theirs").click();
  await expect(page.getByLabel("Text")).toHaveValue(text("In the dishwasher."));

  await page.getByLabel("Text").fill("Worth keeping.");
  await outrun(page, () => api.request("DELETE", path));
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toContainText(/Someone has deleted this.*Worth keeping\./);
});

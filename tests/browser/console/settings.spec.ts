import { readFile } from "node:fs/promises";
import { expectAccessible } from "../support/accessibility";
import { Api } from "../support/api";
import { htmlPage } from "../support/host";
import { signUserToken } from "../support/visitor";
import { button, expect, live, signIn, test } from "./fixtures";

test("a new site's copied snippet puts its widget on a page", async ({ page, open, host, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await open("/settings/sites");
  await button(page, "Add site").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("textbox", { name: "Name" }).fill("Bakery");
  await dialog.getByLabel("Allowed origins").fill("not-an-origin");
  await button(dialog, "Add site").click();
  await expect(dialog.getByRole("alert")).toContainText("not-an-origin");
  await expectAccessible(page);
  await dialog.getByLabel("Allowed origins").fill(`https://bakery.example\n${host.url}\n`);
  await button(dialog, "Add site").click();
  await expect(dialog.getByRole("group", { name: "Identity secret" })).toContainText(/\S{32}/);
  await button(dialog, "Done").click();

  await page.getByRole("link", { name: "General" }).click();
  const appearance = page.getByRole("region", { name: "Appearance" });
  await appearance.getByLabel("Title").fill("Ask the baker");
  await appearance.getByLabel("Greeting").fill("Fresh bread daily");
  await button(appearance, "Save").click();
  await expect(appearance).toContainText("Saved.");
  const general = page.getByRole("region", { name: "Name and origins" });
  await general.getByLabel("Name").fill("Corner bakery");
  await button(general, "Save").click();
  await expect(page.getByRole("navigation", { name: "Site" })).toContainText("Corner bakery");

  await page.getByRole("link", { name: "Install" }).click();
  await button(page.getByRole("group", { name: "Snippet" }), "Copy").click();
  await expect(button(page, "Copied")).toBeVisible();
  const url = host.serve("/", htmlPage(await page.evaluate(() => navigator.clipboard.readText())));
  const shop = await context.newPage();
  await shop.goto(url);
  await button(shop, "Open chat").click();
  await expect(shop.getByRole("dialog", { name: "Ask the baker" })).toContainText("Fresh bread daily");
});

test("an admin invites, edits and removes a member, and lets them reset their password", async ({
  page,
  open,
  api,
  server,
  browser,
}) => {
  const site = await server.addSite({ name: "Florist" });
  const stored = async () => (await api.get("/members")).items.find(({ email }) => email === "new@example.com");
  await open("/settings/members");
  await button(page, "Invite member").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("textbox", { name: "Name" }).fill("New Member");
  await dialog.getByLabel("E-mail address").fill("new@example.com");
  await dialog.getByLabel("Florist").check();
  await expectAccessible(page);
  await button(dialog, "Invite").click();
  const invitation = await dialog.getByRole("group", { name: "Invitation link" }).locator("pre").innerText();
  await button(dialog, "Done").click();
  const row = page.getByRole("listitem").filter({ hasText: "new@example.com" });
  await expect(row).toContainText("1 site");
  expect(await stored()).toMatchObject({ role: "member", sites: [site.key], has_password: false });
  await expect(row).toContainText("Invited");

  const guest = await browser.newPage();
  async function choosePassword(link: string, heading: string, password: string) {
    await guest.goto(link);
    await expect(guest.getByRole("heading")).toHaveText(heading);
    await expect(guest).toHaveURL(`${server.url}/password`);
    await expectAccessible(guest);
    await guest.getByLabel("Password").fill(password);
    await button(guest, "Save and sign in").click();
    await live(guest);
  }
  await choosePassword(invitation, "Welcome, New Member", "a long password");
  await guest.goto(invitation);
  await expect(guest.getByRole("heading")).toHaveText("This link does not work");
  await guest.getByRole("link", { name: "Get a new link" }).click();
  await expect(guest.getByText("This server sends no e-mail. Ask an admin for a link.")).toBeVisible();
  await expectAccessible(guest);

  await page.reload();
  await button(row, "Make a password reset link for New Member").click();
  const reset = await dialog.getByRole("group", { name: "Reset link" }).locator("pre").innerText();
  await button(dialog, "Done").click();
  await choosePassword(reset, "Choose a new password", "another long password");

  await button(row, "Edit New Member").click();
  await dialog.getByLabel("Role").selectOption("admin");
  await button(dialog, "Save").click();
  await expect(row).toContainText("All sites");

  await button(row, "Remove New Member").click();
  await button(dialog, "Cancel").click();
  expect(await stored()).toMatchObject({ role: "admin" });
  await button(row, "Remove New Member").click();
  await button(dialog, "Remove member").click();
  await expect(row).toHaveCount(0);
  expect(await stored()).toBeUndefined();
  await expect(button(guest, "Sign in")).toBeVisible();
  await guest.close();
});

test("a token is shown once, and works until it is revoked", async ({ page, open, server }) => {
  await open("/settings/tokens");
  await button(page, "Create token").click();
  await page.getByLabel("Expires").selectOption("In 30 days");
  await page.getByLabel("Name").fill("Nightly report");
  await page.keyboard.press("Enter");
  const token = await page.getByRole("group", { name: "Your new token" }).locator("pre").innerText();
  await expectAccessible(page);
  await button(page, "Done").click();
  await expect(page.getByText(token)).toHaveCount(0);
  const program = new Api(server.url, token);
  const row = page.getByRole("listitem").filter({ hasText: "Nightly report" });
  await expect(row).toContainText("No use recorded · Expires");
  expect(await program.get("/conversations")).toHaveProperty("items");
  await expect(row).toContainText("Last used");

  await button(page, "Revoke Nightly report").click();
  await button(page, "Revoke token").click();
  await expect(page.getByText("Nightly report")).toHaveCount(0);
  await expect(program.get("/conversations")).rejects.toThrow("401");
});

test("a member sees no admin's controls, and changes their own password", async ({ page, server, api, site }) => {
  await server.addSite({ name: "Someone else's" });
  const account = { email: "member@example.com", password: "a long password" };
  await api.post("/members", { ...account, name: "Plain Member", role: "member", sites: [site.key] });
  await page.goto(`${server.url}/settings/sites`);
  await signIn(page, account);
  const adminControls = page.getByText(/^\s*(Add site|Invite member|Save|Export CSV)$/);

  await expect(page.locator(".settings-list").getByRole("listitem")).toHaveText([/Test shop/]);
  await expect(adminControls).toHaveCount(0);
  for (const [link, loaded] of [
    ["Test shop", site.key],
    ["Settings", "The websites that show your widget."],
    ["Members", "Demo Admin"],
    ["Audit", "No calls yet"],
  ]) {
    await page.getByRole("link", { name: link }).click();
    await expect(page.getByText(loaded)).toBeVisible();
    await expect(adminControls).toHaveCount(0);
  }

  await page.goto(`${server.url}/settings/account`);
  await page.getByLabel("Current password").fill("not the password");
  await page.getByLabel("New password").fill("another long password");
  await button(page, "Change password").click();
  await expect(page.getByRole("alert")).toBeVisible();
  await page.getByLabel("Current password").fill(account.password);
  await button(page, "Change password").click();
  await expect(page.getByText("Your password is changed.")).toBeVisible();

  await page.context().clearCookies();
  await page.reload();
  await signIn(page, { ...account, password: "another long password" });
  await expect(page.getByRole("heading", { name: "Your account" })).toBeVisible();
});

test("a site's hours and wording reach its widget", async ({ page, open, api, site, newVisitor }) => {
  await open(`/sites/${site.key}/hours`);
  await expect(page.getByText("told that the team is online")).toBeVisible();
  await page.getByLabel("Keep to set hours").check();
  await page.getByLabel("Time zone").selectOption("Asia/Tokyo");
  const hours = page.getByRole("region", { name: "Hours", exact: true });
  for (let left = 5; left > 0; left--) await button(page, "Remove").first().click();
  await button(hours, "Save").click();
  await expect(page.getByRole("alert")).toHaveText("Give hours to at least one day.");

  const name = new Date(Date.now() + 3 * 86_400_000).toLocaleDateString("en", { weekday: "long" });
  const day = page.getByRole("group", { name });
  await button(day, "Add hours").click();
  await day.getByLabel("From").fill("10:30");
  await button(hours, "Save").click();
  await expect(page.getByText("told that the team is away until")).toBeVisible();
  expect((await api.get(`/sites/${site.key}/hours`)).hours).toEqual({
    time_zone: "Asia/Tokyo",
    periods: [{ day: name.toLowerCase(), from: "10:30", to: "17:00" }],
  });

  await page.getByRole("link", { name: "Wording" }).click();
  await page.getByLabel("Find a string").fill("we are back");
  await page.getByLabel("team.back").fill("Gone fishing until {when}.");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("cannot use {when}");
  await page.getByLabel("team.back").fill("Gone fishing until {time}.");
  await button(page, "Add language").click();
  await page.getByLabel("Language tag").fill("pt_br");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Language to reword")).toHaveValue("pt-BR");
  await expect(page.getByLabel("team.back")).toHaveAttribute("placeholder", /equip/);
  await page.getByLabel("team.back").fill("Voltamos {time}.");
  await button(page, "Save").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  expect((await api.get(`/sites/${site.key}/wording`)).overrides).toEqual({
    en: { "team.back": "Gone fishing until {time}." },
    "pt-BR": { "team.back": "Voltamos {time}." },
  });

  const visitor = await newVisitor();
  await visitor.say("Hello");
  await expect(visitor.page.getByText("Gone fishing until")).toBeVisible();
});

test("a new password revokes a member's tokens, unless they see them and keep them", async ({ server, newMember }) => {
  const { page } = await newMember("Maya");
  const request = { data: { name: "Nightly report" }, headers: { "X-Pagehand-Console": "1" } };
  const { token } = await (await page.request.post(`${server.url}/api/v1/tokens`, request)).json();
  const program = new Api(server.url, token);
  await program.post("/tokens", { name: "Its helper" });
  await page.goto(`${server.url}/settings/tokens`);
  await expect(page.getByRole("listitem").filter({ hasText: "Its helper" })).toContainText("made by Nightly report");
  await page.getByRole("link", { name: "Account" }).click();
  async function changePassword(from: string, to: string) {
    const done = page.getByText("Your password is changed.");
    await page.getByLabel("Current password").fill(from);
    await page.getByLabel("New password").fill(to);
    await expect(done).toBeHidden();
    await button(page, "Change password").click();
    await expect(done).toBeVisible();
  }

  const keep = page.getByLabel("Keep my tokens");
  await expect(keep).toHaveAccessibleDescription(/Nightly report, Its helper/);
  await keep.check();
  await changePassword("a long password", "a second password");
  expect((await program.get("/tokens")).items).toHaveLength(2);
  await changePassword("a second password", "a third password");
  await expect(program.get("/tokens")).rejects.toThrow("401");
  await expect(keep).toHaveCount(0);
});

test("a user who never wrote is found, blocked, unblocked, exported and erased", async ({
  page,
  open,
  api,
  site,
  newVisitor,
}) => {
  const stored = async () => (await api.get(`/sites/${site.key}/visitors`)).items;
  for (const [sub, name] of [
    ["7", "Ada Quiet"],
    ["8", "Bo Other"],
  ]) {
    const visitor = await newVisitor();
    await visitor.push("set", "user:token", [signUserToken(site.identity_secret, { sub, name })]);
    await visitor.page.getByRole("button", { name: /^Open chat/ }).click();
  }
  await expect.poll(stored).toHaveLength(2);
  await open(`/sites/${site.key}/visitors`);
  const found = page.getByRole("list", { name: "Visitors" }).getByRole("listitem");
  async function act(item: string, confirmation?: string) {
    await button(page, "Actions for Ada Quiet").click();
    await page.getByRole("menuitem", { name: item }).click();
    if (confirmation) await button(page.getByRole("dialog"), confirmation).click();
  }

  await expect(found).toHaveCount(2);
  await act("Block this visitor", "Block");
  await button(page, "Blocked").click();
  await expect(found).toHaveText([/Ada Quiet.*Blocked/]);
  await expectAccessible(page);
  await act("Unblock this visitor", "Unblock");
  await expect(page.getByText("Nobody is blocked")).toBeVisible();

  await button(page, "Known").click();
  await page.getByRole("searchbox").fill("ada");
  await expect(found).toHaveText([/Ada Quiet.*User ID 7.*Verified/]);
  const download = page.waitForEvent("download");
  await act("Export their data");
  expect(await readFile(await (await download).path(), "utf8")).toContain("Ada Quiet");
  await act("Erase their data", "Erase for good");
  await expect(page.getByText("Nobody found")).toBeVisible();
  expect(await stored()).toMatchObject([{ label: "Bo Other" }]);
});

test("a site is deleted once its name is typed, and its open chats end", async ({ page, open, api, site, chat }) => {
  const keys = async () => (await api.get("/sites?limit=200")).items.map(({ key }) => key);
  await open(`/sites/${site.key}/general`);
  await button(page, "Delete site…").click();
  const name = page.getByLabel("Type the site's name to confirm");
  await name.fill("Another shop");
  await name.press("Enter");
  await expect(page.getByRole("alert")).toContainText("not this site's name");
  await expectAccessible(page);
  expect(await keys()).toContain(site.key);

  await name.fill(site.name);
  await button(page, "Delete for good").click();
  await expect(page).toHaveURL(/\/settings\/sites$/);
  await expect(page.getByRole("button", { name: "Add site" })).toBeVisible();
  await expect(page.locator(`a[href*="${site.key}"]`)).toHaveCount(0);
  expect(await keys()).not.toContain(site.key);
  await expect(chat.visitor.page.getByText("The chat is unavailable.")).toBeVisible();
});

test("a user whose secret is retired goes on once their page has a fresh token", async ({
  page,
  open,
  api,
  site,
  newVisitor,
}) => {
  const visitor = await newVisitor();
  await visitor.push("set", "user:token", [signUserToken(site.identity_secret, { sub: "7" })]);
  await visitor.say("Before");
  await open(`/sites/${site.key}/identity`);
  await button(page, "Rotate secret").click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^Rotate/ })
    .click();
  const secret = await page.getByRole("dialog").locator("pre").innerText();
  await button(page, "Done").click();
  await visitor.page.evaluate(
    (fresh) => {
      const renew = () => {
        window.received.push('"renewed"');
        window.$connect.push(["set", "user:token", [fresh]]);
      };
      window.$connect.push(["on", "token:expired", renew]);
    },
    signUserToken(secret, { sub: "7" }),
  );

  await button(page, "Retire previous secret").click();
  await button(page, "Retire").click();
  await expect.poll(() => visitor.received()).toEqual(["renewed"]);
  await visitor.say("After");
  const conversation = await api.join(site.key, "After");
  expect((await conversation.get()).visitor.user.id).toBe("7");
  await expect(visitor.thread).toContainText(/Before.*After/s);
});

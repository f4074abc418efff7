import { expectAccessible } from "../support/accessibility";
import { Api } from "../support/api";
import { signUserToken } from "../support/visitor";
import { button, expect, signIn, test } from "./fixtures";

test("a token has the scopes that were chosen, and the admin log says who made it", async ({ page, open, server }) => {
  const dialog = page.getByRole("dialog");
  async function create(name: string, choose: () => Promise<unknown>) {
    await button(page, "Create token").click();
    await dialog.getByLabel("Name").fill(name);
    await choose();
    await button(dialog, "Create token").click();
    const token = await dialog.locator("pre").innerText();
    await button(dialog, "Done").click();
    return new Api(server.url, token);
  }
  await open("/settings/tokens");
  const auditor = await create("<b>Auditor</b>", async () => {
    await dialog.getByLabel("conversations:read").uncheck();
    await button(dialog, "Create token").click();
    await expect(dialog.getByRole("alert")).toContainText("at least one scope");
    await expectAccessible(page);
    await dialog.getByLabel("audit:read").check();
  });
  expect(await auditor.get("/calls")).toHaveProperty("items");
  await expect(auditor.get("/conversations")).rejects.toThrow("insufficient_scope");
  const installer = await create("Installer", () => dialog.getByLabel("Access").selectOption("all"));
  await expect(page.getByRole("listitem").filter({ hasText: "Auditor" })).toContainText("audit:read");
  await expect(page.getByRole("listitem").filter({ hasText: "Installer" })).toContainText("Full access");

  await installer.post("/sites", { name: "By token", origins: ["https://shop.example.com"] });
  await server.addSite({ name: "By command" });
  await page.getByRole("link", { name: "Admin log" }).click();
  const changes = page.getByRole("list", { name: "Changes" }).getByRole("listitem");
  const expected = [
    /^Site added By commandCommand line/,
    /^Site added By tokenDemo Admin \(API\)/,
    /^Token created InstallerDemo Admin ·/,
    /^Token created <b>Auditor<\/b>Demo Admin ·/,
  ];
  for (const [index, text] of expected.entries()) await expect(changes.nth(index)).toHaveText(text);
  await changes.nth(3).locator("summary").click();
  await expect(changes.nth(3).getByText("audit:read")).toBeVisible();
  await expectAccessible(page);
});

test("an identity secret works through a rotation, until it is retired", async ({ page, open, site, newVisitor }) => {
  const dialog = page.getByRole("dialog");
  async function visitWith(secret: string) {
    const visitor = await newVisitor();
    await visitor.push("set", "user:token", [signUserToken(secret, { sub: "user-1" })]);
    return visitor;
  }
  await open(`/sites/${site.key}/identity`);
  await button(page, "Rotate secret").click();
  await button(dialog, "Rotate").click();
  const secret = await dialog.locator("pre").innerText();
  await button(dialog, "Done").click();
  await expect(page.getByText("The previous secret is still accepted.")).toBeVisible();
  await expectAccessible(page);

  await (await visitWith(site.identity_secret)).say("Signed with the old one");
  const current = await visitWith(secret);
  await current.push("do", "chat:open");
  await expect(current.thread).toContainText("Signed with the old one");

  await button(page, "Retire previous secret").click();
  await button(dialog, "Retire").click();
  await expect(page.getByText("The previous secret is still accepted.")).toBeHidden();
  const late = await visitWith(site.identity_secret);
  const refused = late.page.waitForEvent("console", (message) => message.text().includes("identity secret"));
  await late.push("do", "chat:open");
  await refused;
  await expect(late.page.getByText("Signed with the old one")).toHaveCount(0);
});

test("a member is shown no secrets, webhooks or admin log", async ({ page, server, api, site }) => {
  const account = { email: "no-secrets@example.com", password: "a long password" };
  await api.post("/members", { ...account, name: "Plain Member", role: "member", sites: [site.key] });
  await page.goto(`${server.url}/settings/admin-log`);
  await signIn(page, account);
  await page.getByRole("link", { name: "Test shop" }).click();
  await expect(page.getByRole("link", { name: "Install" })).toBeVisible();
  await expect(page.getByRole("link", { name: /Admin log|Identity|Webhooks/ })).toHaveCount(0);
});

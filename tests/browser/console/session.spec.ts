import { expectAccessible } from "../support/accessibility";
import { button, expect, signIn, test } from "./fixtures";

test("the set-up link creates the first admin, once", async ({ page, startServer }) => {
  const server = await startServer();
  await expect.poll(() => server.stdout).toMatch(/\/setup#\S+\n/);
  const [link] = server.stdout.match(/http\S+\/setup#\S+/);

  async function setUp(email: string) {
    await page.goto(link);
    await expect(page).toHaveURL(`${server.url}/setup`);
    await page.reload();
    await page.getByLabel("Name").fill("First Admin");
    await page.getByLabel("E-mail address").fill(email);
    await page.getByLabel("Password").fill("a long password");
    await expectAccessible(page);
    await button(page, "Create admin").click();
  }

  await setUp("first@example.com");
  await expect(page.getByText("No sites yet")).toBeVisible();
  await page.goto(`${server.url}/settings/admin-log`);
  await expect(page.getByRole("list", { name: "Changes" })).toContainText(
    /Member added first@example.comFirst Admin ·/,
  );

  await page.context().clearCookies();
  await setUp("second@example.com");
  await expect(page.getByRole("alert")).toBeVisible();
  expect(await page.context().cookies()).toEqual([]);
});

test("signing in leads to the page that was asked for, and signing out ends the session", async ({
  page,
  server,
  admin,
}) => {
  await page.goto(`${server.url}/audit?status=ok`);
  await signIn(page, { ...admin, password: "not the password" });
  await expect(page.getByRole("alert")).toContainText(/password/i);
  await expect(page.getByLabel("E-mail address")).toHaveValue(admin.email);
  await expectAccessible(page);

  await signIn(page, admin);
  await expect(page.getByLabel("Outcome")).toHaveValue("ok");

  await button(page, "Account menu").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(button(page, "Sign in")).toBeVisible();
  await page.reload();
  await expect(button(page, "Sign in")).toBeVisible();
});

test("a wrong sign-in link says so, and offers the password form", async ({ page, server, admin }) => {
  await page.goto(`${server.url}/sign-in#wrong`);
  await expect(page.getByText(/link/)).toBeVisible();
  await expect(page).toHaveURL(`${server.url}/sign-in`);
  await signIn(page, admin);
  await expect(page).toHaveURL(`${server.url}/inbox`);
});

test("a member who is removed is taken to sign-in without touching anything", async ({ page, server, api }) => {
  const account = { email: "leaver@example.com", password: "a long password" };
  const { id } = await api.post("/members", { ...account, name: "Leaver", role: "member", sites: [] });
  await page.goto(server.url);
  await signIn(page, account);
  await expect(page.getByTitle("Connection to the server")).toHaveText("Live");

  await api.request("DELETE", `/members/${id}`);
  await expect(button(page, "Sign in")).toBeVisible();
});

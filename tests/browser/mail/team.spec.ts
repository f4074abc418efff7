import { button, expect, live, signIn, thread } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { test } from "./fixtures";
import { linkIn } from "./smtp";

test("members who want it are mailed about the chats that stay unanswered", async ({
  configure,
  newMember,
  newVisitor,
  smtp,
  api,
  site,
}) => {
  test.slow();
  await configure();
  const quiet = await newMember("Member One");
  await quiet.page.getByRole("link", { name: "Settings" }).click();
  await quiet.page.getByRole("link", { name: "Alerts" }).click();
  const saved = quiet.page.waitForResponse((response) => response.request().method() === "PATCH");
  await quiet.page.getByLabel("E-mail me when a conversation stays unanswered").uncheck();
  await saved;
  const keen = await newMember("Member Two");

  await (await newVisitor()).say("Answered in time");
  await (await api.join(site.key, "Answered in time")).say("Here I am.");
  await (await newVisitor()).say("Left waiting");
  await expect(keen.page).toHaveTitle(/^\(1\)/);

  await configure({ PAGEHAND_MAIL_UNANSWERED_AFTER: "1" });
  const mail = await smtp.arrival(keen.email);
  expect(mail.subject).toBe("A visitor is waiting on Test shop");
  expect(mail.text).not.toContain("Left waiting");
  await keen.page.goto(mail.text.match(/\S+\/inbox\/\S+/)[0]);
  await expect(thread(keen.page)).toContainText("Left waiting");
  expect(smtp.to(keen.email)).toHaveLength(1);
  expect(smtp.to(quiet.email)).toEqual([]);
});

test("a refused invitation can be readdressed, and it and a reset come by mail", async ({
  page,
  open,
  configure,
  smtp,
  server,
  browser,
}) => {
  test.slow();
  await configure();
  const email = "invited@example.com";
  await open("/settings/members");
  await button(page, "Invite member").click();
  await page.getByLabel("Name").fill("Invited Member");
  await page.getByLabel("E-mail address").fill("invited@example.invalid");
  await button(page, "Invite").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(/No link has reached .*No such user here/);
  const misdirected = await dialog.locator("pre").innerText();
  await button(dialog, "Done").click();
  const row = page.getByRole("listitem").filter({ hasText: "Invited Member" });
  await expect(row).toContainText("No such user here");
  await expectAccessible(page);

  await button(row, "Edit Invited Member").click();
  await page.getByLabel("E-mail address").fill(email);
  await button(page, "Save").click();
  await expect(row).toContainText(email);
  await expect(row).not.toContainText("No such user here");
  await page.goto(misdirected);
  await expect(page.getByRole("heading")).toHaveText("This link does not work");

  async function followMail(number: number, subject: string, password: string) {
    const mail = await smtp.arrival(email, number);
    expect(mail.subject).toBe(subject);
    const tab = await browser.newPage();
    await tab.goto(linkIn(mail, "Choose a password"));
    await expect(tab).toHaveURL(`${server.url}/password`);
    await tab.reload();
    await tab.getByLabel("Password").fill(password);
    await button(tab, "Save and sign in").click();
    await live(tab);
    return tab;
  }
  const first = await followMail(1, "You are invited to Pagehand", "the first password");

  await page.context().clearCookies();
  for (const address of ["nobody@example.com", email]) {
    await page.goto(server.url);
    await page.getByRole("link", { name: "Forgot your password?" }).click();
    await expect(button(page, "Send a link")).toBeVisible();
    await page.getByLabel("E-mail address").fill(address);
    await button(page, "Send a link").click();
    await expect(page.getByText(`If ${address} is a member's address, a link is on its way.`)).toBeVisible();
  }
  await expectAccessible(page);
  const second = await followMail(2, "Reset your Pagehand password", "the second password");
  expect(smtp.to("nobody@example.com")).toEqual([]);

  await expect(button(first, "Sign in")).toBeVisible();
  await signIn(first, { email, password: "the first password" });
  await expect(first.getByRole("alert")).toBeVisible();
  await signIn(first, { email, password: "the second password" });
  await live(first);
  await Promise.all([first.close(), second.close()]);
});

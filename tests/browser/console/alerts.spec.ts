// The headless shell has no notifications, so these use the whole browser.

import { expectAccessible } from "../support/accessibility";
import { findChromium } from "../support/programs";
import { Server } from "../support/server";
import { Device, setInFront } from "./device";
import { test as base, button, command, expect, live, reply, rows, signIn, thread } from "./fixtures";

const test = base.extend({
  server: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = await new Server({ PAGEHAND_ALLOW_NETWORK: "127.0.0.1" }).start();
      await use(server);
      await server.dispose();
    },
    { scope: "worker" },
  ],
});

test.use({ launchOptions: { executablePath: findChromium() } });

test("two tabs and a push make one sound and one notification, which goes once it is seen or erased", async ({
  api,
  site,
  newMember,
  newVisitor,
}) => {
  test.slow();
  const device = new Device();
  const { page } = await newMember("Member One", device.prepare);
  await button(page, "Turn on notifications").click();
  await expect(button(page, "Turn on notifications")).toBeHidden();
  const other = await page.context().newPage();
  await other.goto(page.url());
  await live(other);
  for (const tab of [page, other]) {
    await tab.getByRole("link", { name: "Audit" }).click();
    await setInFront(tab, false);
  }

  const visitor = await newVisitor();
  await visitor.say("Anyone there?");
  await expect(page).toHaveTitle("(1) Audit log · Pagehand");
  await expect(page.locator("link[rel=icon]")).toHaveAttribute("href", /logo-waiting/);
  await expect(page.getByRole("link", { name: "Inbox 1 waiting" })).toBeVisible();
  await expect.poll(device.shown).toEqual([{ body: "Anyone there?", silent: true }]);
  await device.deliver("waiting");
  await expect.poll(device.shown).toEqual([{ body: "Anyone there?", silent: true }]);
  expect(device.chimes).toBe(1);

  await other.close();
  expect(await device.press()).toBeUndefined();
  await expect(thread(page)).toContainText("Anyone there?");
  // An open thread in a tab that is not in front is not read.
  await visitor.say("Hello?");
  await expect.poll(device.shown).toMatchObject([{ body: "Hello?" }]);
  await expect(rows(page)).toContainText("2 unread");
  await setInFront(page, true);
  await expect(rows(page)).not.toContainText("unread");
  await expect.poll(device.shown).toEqual([]);

  await reply(page, "Yes");
  await expect(page).toHaveTitle("Inbox · Pagehand");
  await visitor.say("In plain sight");
  await expect(page).toHaveTitle(/^\(1\)/);
  // To leave the thread before it is read would rightly make a sound.
  const [conversation] = await api.conversations(site.key);
  const asMember = () => page.request.get(new URL(`/api/v1/conversations/${conversation.id}`, page.url()).href);
  await expect.poll(async () => (await (await asMember()).json()).unread).toBe(0);
  await command(page, "Alerts");
  await page.getByLabel("Play a sound").uncheck();
  await setInFront(page, false);
  await visitor.say("Still mine");
  await expect.poll(device.shown).toEqual([{ body: "Still mine", silent: true }]);
  expect(device.chimes).toBe(2);

  await api.request("DELETE", `/visitors/${conversation.visitor.id}`);
  await expect.poll(device.shown).toEqual([]);
});

test("a closed console is pushed an approval, opens at it through a sign-in, and outlasts an outage and an upgrade", async ({
  server,
  api,
  site,
  newMember,
  newVisitor,
}) => {
  test.slow();
  const device = new Device();
  const { page, id, email } = await newMember("Member Two", device.prepare);
  await page.setViewportSize({ width: 390, height: 760 });
  const devtools = await page.context().newCDPSession(page);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);

  await page.goto(`${server.url}/settings/alerts`);
  await page.getByLabel("Notify me while the console is closed").check();
  const devices = page.getByRole("region", { name: "Your devices" });
  await expect(devices).toContainText("This device");
  await expectAccessible(page);

  await page.getByLabel("A visitor waits").uncheck();
  await expect
    .poll(async () => (await page.request.get(`${server.url}/api/v1/alerts`)).text())
    .toContain('"waiting":false');
  await page.goto("about:blank");

  const visitor = await newVisitor();
  await visitor.say("My money back, please");
  await visitor.declare({ name: "refund" });
  await api.request("PUT", `/sites/${site.key}/policies`, { name: "refund", policy: { approvers: [id] } });
  const conversation = await api.join(site.key, "My money back, please");
  await expect.poll(() => conversation.functionNames()).toHaveLength(1);
  const call = await conversation.call("refund", {}, { wait: false });
  await device.deliver("approval");
  expect(await device.shown()).toEqual([{ body: expect.stringContaining("refund"), silent: false }]);
  const path = await device.press();
  expect(path).toBe(`/inbox/${conversation.id}?call=${call.id}`);

  await page.context().clearCookies();
  await page.goto(server.url + path);
  await expect.poll(() => page.evaluate(() => localStorage.endpoint)).toBeUndefined();
  await signIn(page, { email, password: "a long password" });
  await button(page, "Approve").click();
  await expect(thread(page)).toContainText(/Succeeded.*Approved by Member Two/);
  await expect.poll(() => page.evaluate(() => localStorage.endpoint)).toBeDefined();

  await server.stop();
  await page.reload();
  await expect(page.getByRole("heading")).toHaveText("Pagehand cannot be reached");
  expect(await page.evaluate(() => caches.keys())).toEqual([]);
  await server.start();
  await button(page, "Try again").click();
  await live(page);

  await page.locator("meta[name=build]").evaluate((meta) => meta.setAttribute("content", "an earlier one"));
  await server.restart();
  await expect(page.getByText("Pagehand has been upgraded.")).toBeVisible();
  await Promise.all([page.waitForEvent("load"), page.getByRole("link", { name: "Inbox", exact: true }).click()]);
  await live(page);
  await expect(page.getByText("Pagehand has been upgraded.")).toBeHidden();
});

import type { Page } from "@playwright/test";
import { button, command, expect, reply, rows, test, thread } from "./fixtures";

/** A headless browser has no speaker, no desktop and no other window, so this notes what would reach them. */
function observeSignals(page: Page) {
  return page.addInitScript(() => {
    Object.assign(window, { chimes: 0, notifications: [], inFront: true });
    document.hasFocus = () => window.inFront;
    const { resume } = AudioContext.prototype;
    AudioContext.prototype.resume = function () {
      window.chimes++;
      return resume.call(this);
    };
    window.Notification = class {
      static permission = "default";
      static async requestPermission() {
        Notification.permission = "granted";
      }
      constructor(title, { body }) {
        window.notifications.push(Object.assign(this, { title, body }));
      }
      close() {
        this.closed = true;
      }
    };
  });
}

test("a waiting visitor rings, badges the tab and notifies, unless the member is looking or away", async ({
  api,
  site,
  newMember,
  newVisitor,
}) => {
  test.slow();
  const { page } = await newMember("Member One", observeSignals);
  const signals = () => page.evaluate(() => [window.chimes, window.notifications.map(({ body }) => body)]);
  const setInFront = (inFront: boolean) =>
    page.evaluate((inFront) => {
      window.inFront = inFront;
      dispatchEvent(new Event(inFront ? "focus" : "blur"));
    }, inFront);
  const icon = page.locator("link[rel=icon]");
  await button(page, "Turn on desktop notifications").click();
  await page.getByRole("link", { name: "Audit" }).click();

  await setInFront(false);
  const first = await newVisitor();
  await first.say("Anyone there?");
  await expect(page).toHaveTitle("(1) Audit log · Pagehand");
  await expect(icon).toHaveAttribute("href", /logo-waiting/);
  await expect(page.getByRole("link", { name: "Inbox 1 waiting" })).toBeVisible();
  await expect.poll(signals).toEqual([1, ["Anyone there?"]]);

  // An open thread in a tab that is not in front is not read.
  await page.evaluate(() => window.notifications[0].onclick());
  await expect(thread(page)).toContainText("Anyone there?");
  await first.say("Hello?");
  await expect.poll(signals).toEqual([2, ["Anyone there?", "Hello?"]]);
  await expect(rows(page)).toContainText("2 unread");
  await setInFront(true);
  await expect(rows(page)).not.toContainText("unread");

  await reply(page, "Yes");
  await expect(page).toHaveTitle("Inbox · Pagehand");
  await expect(icon).not.toHaveAttribute("href", /logo-waiting/);
  await first.say("In plain sight");
  await expect(page).toHaveTitle(/^\(1\)/);

  await command(page, "Set yourself away");
  await expect(page.getByText("Away", { exact: true })).toBeVisible();
  await (await newVisitor()).say("For someone else");
  await expect(page).toHaveTitle(/^\(2\)/);

  await command(page, "Account");
  await page.getByLabel("Play a sound").uncheck();
  await setInFront(false);
  await first.say("Still mine");
  await expect.poll(signals).toEqual([2, ["Anyone there?", "Hello?", "Still mine"]]);

  const { visitor } = (await api.conversations(site.key)).find(({ preview }) => preview.text === "Still mine");
  const isShown = () => page.evaluate(() => !window.notifications.at(-1).closed);
  expect(await isShown()).toBe(true);
  await api.request("DELETE", `/visitors/${visitor.id}`);
  await expect.poll(isShown).toBe(false);
});

// A reply is unread until the visitor can have seen it, and read from then on.

import { expect, signUserToken, test } from "../support/visitor";

test("a reply in a window that is not in front stays unread", async ({ visitor, page }) => {
  await visitor.goto();
  const conversation = await visitor.converse("Hello");
  // Playwright makes every page believe that it has the focus.
  await page.evaluate(() => Object.assign(document, { hasFocus: () => false }));
  await conversation.say("Unseen");
  await expect(visitor.bubbles).toHaveCount(2);
  await expect(visitor.launcher).toHaveAccessibleName(/1 unread/);
  expect(visitor.sent("read")).toEqual([]);

  await page.evaluate(() => delete document.hasFocus && dispatchEvent(new Event("focus")));
  await expect.poll(() => visitor.sent("read")).toHaveLength(1);
});

test("a reply that comes while the visitor is scrolled up is announced, and read once they reach it", async ({
  visitor,
  page,
}) => {
  await visitor.goto();
  const conversation = await visitor.converse("Line\n".repeat(60).trim());
  await expect(page.getByText("Demo Admin joined")).toBeInViewport();
  await page.locator("pagehand-widget .thread").evaluate(
    (thread) =>
      new Promise((resolve) => {
        thread.addEventListener("scrollend", resolve);
        thread.scrollTop = 0;
      }),
  );
  await conversation.say("Down here");
  const news = page.getByRole("button", { name: "New messages" });
  await expect(news).toBeVisible();
  expect(visitor.sent("read")).toEqual([]);

  await news.click();
  await expect(visitor.bubbles.last()).toBeInViewport();
  await expect(news).toBeHidden();
  await expect.poll(() => visitor.sent("read")).toHaveLength(1);
});

test("a reply that was read offline stays read on the next page", async ({ visitor, network, proxied }) => {
  await visitor.goto(proxied);
  const conversation = await visitor.converse("Hello");
  await visitor.push("do", "chat:close");
  await conversation.say("Hi");
  await expect(visitor.launcher).toHaveText("1");
  network.cut();
  await expect(visitor.status).toHaveText("Reconnecting…");
  await visitor.launcher.click();
  await visitor.push("do", "chat:close");

  await visitor.goto();
  await expect(visitor.bubbles).toHaveCount(2);
  await expect(visitor.launcher).toHaveText("");
  await expect.poll(() => visitor.sent("read")).toHaveLength(1);
});

test("a user who was answered while signed out sees a count on signing in", async ({ visitor, site }) => {
  const signIn = () => visitor.push("set", "user:token", [signUserToken(site.identity_secret, { sub: "a" })]);
  await visitor.goto();
  await signIn();
  const conversation = await visitor.converse("Hello");
  await visitor.push("do", "session:reset");
  await conversation.say("Hi");

  await visitor.reload();
  await signIn();
  await expect(visitor.launcher).toHaveText("1");
});

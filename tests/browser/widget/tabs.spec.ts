// Playwright makes every page believe that it is focused and visible, and turns the back/forward cache off.
// Going back is the work of the whole browser, so these tests do not use its headless shell.

import { htmlPage } from "../support/host";
import { findChromium } from "../support/programs";
import { expect, signUserToken, test } from "../support/visitor";

test.use({ launchOptions: { executablePath: findChromium(), ignoreDefaultArgs: ["--disable-back-forward-cache"] } });

test("of three tabs, one a duplicate, only the last focused runs a call", async ({
  visitor,
  page,
  newTab,
  context,
}) => {
  await visitor.goto();
  const conversation = await visitor.converse();
  const second = await newTab();
  await second.goto();
  const [copy] = await Promise.all([context.waitForEvent("page"), page.evaluate(() => void open(location.href))]);
  const duplicate = await newTab(copy);
  await expect(duplicate.panel).toBeVisible();
  const tabs = [visitor, second, duplicate];
  for (const [n, tab] of tabs.entries()) {
    await tab.connected();
    await tab.declareCounters();
    await tab.page.evaluate((n) => pagehand.defineFunction({ name: `tab${n}`, description: "d" }, () => n), n);
  }

  for (const [round, n] of [0, 2, 1, 0].entries()) {
    await tabs[n].page.evaluate(() => dispatchEvent(new Event("focus")));
    await expect.poll(() => conversation.functionNames()).toContain(`tab${n}`);
    await conversation.call("count");
    for (const tab of tabs) await expect(tab.cards.nth(round)).toContainText("Done");
    expect(await visitor.runs()).toBe(round + 1);
  }
  expect([visitor, second].map((tab) => tab.sent("result").length)).toEqual([2, 1]);
});

test("a tab that was open before the chat began joins it when focused", async ({ visitor, newTab }) => {
  const earlier = await newTab();
  await earlier.goto();
  await visitor.goto();
  await visitor.converse("Hello");
  await earlier.page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(earlier.bubbles).toHaveText(["Hello"]);
});

test("reading in one tab clears the badge in another", async ({ visitor, newTab }) => {
  await visitor.goto();
  const conversation = await visitor.converse();
  await visitor.push("do", "chat:close");
  const second = await newTab();
  await second.goto();
  await conversation.say("One");
  await conversation.say("Two");
  await expect(second.launcher).toHaveText("2");
  await visitor.launcher.click();
  await expect(second.launcher).toHaveText("");
});

test("a page restored from the back/forward cache is a new page with the same functions", async ({
  visitor,
  page,
  host,
}) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  await page.evaluate(() => {
    const handler = () => window.restored;
    pagehand.defineFunction({ name: "restored", description: "d", handler });
    addEventListener("pageshow", ({ persisted }) => {
      window.restored = persisted;
      finish("stale");
    });
  });
  const call = conversation.call("slow", {}, { timeout_s: 300 });
  await expect.poll(() => visitor.runs()).toBe(1);

  await page.goto(host.serve("/away", htmlPage("")));
  expect((await call).error.code).toBe("page_closed");
  await conversation.say("While away");
  await page.evaluate(() => history.back());

  await expect.poll(() => conversation.functionNames()).toContain("restored");
  expect((await conversation.call("restored")).result).toBe(true);
  expect((await conversation.call("count")).result).toBe(2);
  expect((await conversation.calls()).at(-1).status).toBe("interrupted");
  const { items } = await conversation.get("/pages");
  expect(items).toEqual([expect.objectContaining({ id: expect.not.stringContaining(visitor.sent("hello")[0].page) })]);
});

test("a frozen tab does not run a call that expired meanwhile, and works once it thaws", async ({
  visitor,
  page,
  context,
}) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  // A paused debugger stops tasks and timers as freezing does, while frames queue up behind it.
  const devtools = await context.newCDPSession(page);
  await devtools.send("Debugger.enable");
  const paused = new Promise((resolve) => devtools.once("Debugger.paused", resolve));
  const frozen = page.evaluate("debugger");
  await paused;

  expect((await conversation.call("count", {}, { timeout_s: 1 })).status).toBe("timeout");
  await devtools.send("Debugger.resume");
  await frozen;

  await expect(visitor.cards).toContainText("May have run");
  expect((await conversation.call("count")).result).toBe(1);
});

test("going back brings the chat as it was last left, and nothing of a user who signed out", async ({
  visitor,
  page,
  host,
  embed,
  site,
}) => {
  // Playwright loses track of a restored page's contents, so this asks the page itself.
  const shown = () =>
    page.evaluate(() => {
      const root = document.querySelector("pagehand-widget")?.shadowRoot;
      const texts = [...(root?.querySelectorAll(".bubble") ?? [])].map(({ textContent }) => textContent);
      return {
        path: location.pathname,
        restored: window.restored,
        draft: root && (root.querySelector("textarea")?.value ?? ""),
        texts,
      };
    });
  const goBack = () =>
    Promise.all([
      page.waitForURL(host.url, { waitUntil: "commit" }),
      page.evaluate("setTimeout(() => history.back())"),
    ]);
  const next = host.serve("/next", htmlPage(embed));
  await page.addInitScript(() =>
    addEventListener("pageshow", ({ persisted }) => Object.assign(window, { restored: persisted })),
  );
  await visitor.goto();
  await visitor.launcher.click();
  await visitor.input.fill("Sent on the next page");
  await visitor.goto(next);
  await visitor.input.press("Enter");
  await visitor.input.fill("Half a thou");
  await goBack();
  await expect
    .poll(shown)
    .toEqual({ path: "/", restored: true, draft: "Half a thou", texts: ["Sent on the next page"] });

  await visitor.push("set", "user:token", [signUserToken(site.identity_secret, { sub: "a" })]);
  await page.evaluate((next) => location.assign(next), next);
  await page.waitForURL(next);
  await visitor.ready();
  await visitor.push("do", "session:reset");
  await goBack();
  await expect.poll(shown).toMatchObject({ path: "/", draft: "", texts: [] });
});

test("going back after signing out without a reset shows nothing of the user, until the page names them again", async ({
  visitor,
  page,
  host,
  embed,
  site,
}) => {
  const signIn = () => visitor.push("set", "user:token", [signUserToken(site.identity_secret, { sub: "a" })]);
  const shown = () =>
    page.evaluate(() => {
      const root = document.querySelector("pagehand-widget")?.shadowRoot;
      const texts = [...(root?.querySelectorAll(".bubble") ?? [])].map(({ textContent }) => textContent);
      return { expired: window.expired, draft: root?.querySelector("textarea")?.value, texts };
    });
  await visitor.goto();
  await page.evaluate(() => pagehand.push(["on", "token:expired", () => Object.assign(window, { expired: true })]));
  await signIn();
  await visitor.converse("Private");
  await visitor.input.fill("A private draft");
  await visitor.goto(host.serve("/signed-out", htmlPage(embed)));
  await expect(visitor.input).toHaveValue("");

  await Promise.all([
    page.waitForURL(host.url, { waitUntil: "commit" }),
    page.evaluate("setTimeout(() => history.back())"),
  ]);
  await expect.poll(shown).toEqual({ expired: true, draft: "", texts: [] });
  await signIn();
  await expect.poll(shown).toMatchObject({ draft: "A private draft", texts: ["Private"] });
});

test("a page that is rendered ahead of time connects only once it is shown", async ({ visitor, page }) => {
  await visitor.goto();
  const conversation = await visitor.converse("Hello");
  // Chromium prerenders nothing while Playwright is attached.
  await page.addInitScript(() => Object.defineProperty(document, "prerendering", { value: true }));
  await Promise.all([page.waitForResponse(/widget\/sites/), page.reload()]);
  await conversation.say("Hi");
  expect(visitor.sockets).toHaveLength(1);

  await page.evaluate(() => document.dispatchEvent(new Event("prerenderingchange")));
  await expect(visitor.bubbles).toHaveText(["Hello", "Hi"]);
});

test("a navigation that never completes leaves the page callable", async ({ visitor, page, host }) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  const file = host.serve("/invoice", "Paid", { "content-disposition": "attachment" });
  await Promise.all([page.waitForEvent("download"), page.evaluate((file) => location.assign(file), file)]);

  await expect.poll(() => visitor.sent("leaving")).not.toHaveLength(0);
  expect((await conversation.call("count")).result).toBe(1);
});

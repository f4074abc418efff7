// Playwright's headless shell has no back/forward cache, so this uses the whole browser.

import { htmlPage } from "../support/host";
import { findChromium } from "../support/programs";
import { expect, signUserToken, test } from "../support/visitor";

test.use({ launchOptions: { executablePath: findChromium(), ignoreDefaultArgs: ["--disable-back-forward-cache"] } });

test("a cached page that never loaded the chat shows nothing of a user who has signed out since", async ({
  visitor,
  page,
  host,
  embed,
  site,
}) => {
  const signIn = () => visitor.push("set", "user:token", [signUserToken(site.identity_secret, { sub: "a" })]);
  await visitor.goto();
  await Promise.all([page.waitForResponse("**/widget/unread"), signIn()]);
  await page.evaluate(() => pagehand.push(["on", "token:expired", () => Object.assign(window, { asked: true })]));
  await visitor.goto(host.serve("/signed-in", htmlPage(embed)));
  await signIn();
  await visitor.converse("Private");
  await visitor.goto(host.serve("/signed-out", htmlPage(embed)));
  await visitor.push("set", "user:token", [null]);
  await visitor.connected();
  await Promise.all([page.waitForURL(host.url, { waitUntil: "commit" }), page.evaluate("history.go(-2)")]);

  // Playwright loses track of a restored page's contents, so this asks the page itself.
  const shown = () => {
    const root = document.querySelector("pagehand-widget").shadowRoot;
    return [window.asked, root.querySelector(".status")?.textContent, root.textContent.includes("Private")];
  };
  await expect.poll(() => page.evaluate(shown)).toEqual([true, "Connected", false]);
});

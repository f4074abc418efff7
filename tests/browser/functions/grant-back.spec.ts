// Playwright's headless shell has no back/forward cache, so this uses the whole browser.

import { barOf, granted, stop } from "../support/grant";
import { htmlPage } from "../support/host";
import { findChromium } from "../support/programs";
import { expect, test } from "../support/visitor";

test.use({ launchOptions: { executablePath: findChromium(), ignoreDefaultArgs: ["--disable-back-forward-cache"] } });

for (const isStopped of [false, true]) {
  const story = isStopped ? "loses the bar of a grant that has ended" : "gets the bar of a grant that was given";
  test(`a cached page ${story} on a later page`, async ({ visitor, page, host, embed }) => {
    const html = htmlPage(embed.replace("data-site", 'data-functions="read_page" data-site'));
    const [first, second] = ["/first", "/second"].map((path) => host.serve(path, html));
    await visitor.goto(first);
    const conversation = await visitor.converse();
    const grant = () => granted(page, () => conversation.call("read_page"));
    await page.evaluate(() => Object.assign(window, { wasCached: true }));
    if (isStopped) await grant();
    await visitor.goto(second);
    await visitor.connected();
    await (isStopped ? stop(page) : grant());
    await expect(barOf(page)).toBeVisible({ visible: !isStopped });
    await Promise.all([
      page.waitForURL(first, { waitUntil: "commit" }),
      page.evaluate("setTimeout(() => history.back())"),
    ]);

    // Playwright loses track of a restored page's contents, so this asks the page itself.
    const shown = () => {
      const root = document.querySelector("pagehand-widget").shadowRoot;
      return [window.wasCached, root.querySelector(".status").textContent, Boolean(root.querySelector(".help-bar"))];
    };
    await expect.poll(() => page.evaluate(shown)).toEqual([true, "Connected", !isStopped]);
    expect((await conversation.call("read_page")).status).toBe(isStopped ? "refused" : "ok");
  });
}

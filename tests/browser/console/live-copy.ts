// The live copy of a visitor's page, in the console.

import type { Locator, Page } from "@playwright/test";
import { allow } from "../support/grant";
import { htmlPage, snippet } from "../support/host";
import { test as base, button, expect, Visitor } from "./fixtures";

export const test = base.extend({
  /** Opens a conversation with a visitor of a page that has this body, and a second page at `/next`. */
  visit: async ({ browser, server, site, host, api, open }, use) => {
    const shop = await browser.newPage({ viewport: { width: 1000, height: 700 } });
    await use(async (body: string) => {
      const functions = 'data-functions="share_page read_page click fill_field scroll_to" data-site';
      const tag = snippet(server.url, site.key).replace("data-site", functions);
      host.serve("/next", htmlPage(`<p>The next page</p>${tag}`));
      await shop.goto(host.serve("/", htmlPage(body + tag)));
      await new Visitor(shop).say("Help");
      const conversation = await api.join(site.key, "Help");
      await open(`/inbox/${conversation.id}`);
      return { shop, conversation };
    });
    await shop.close();
  },
});

export const playerOf = (page: Page) => page.frame({ url: /\/player\.html$/ });
export const copyOf = (page: Page) => page.frameLocator(".view iframe").frameLocator("#copy iframe");
export const glassOf = (page: Page) => page.getByRole("group", { name: "Live copy of their page" });

export async function seeTheirPage(page: Page, visitor: Page) {
  await button(page, "See their page").click();
  await allow(visitor);
  await expect(copyOf(page).locator("h1")).toBeVisible();
}

/** Presses where something of the copy is drawn, and returns the actions that this opens. */
export async function choose(page: Page, target: Locator) {
  const [x, y] = await target.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [(x + width / 2) / innerWidth, (y + height / 2) / innerHeight];
  });
  const { width, height } = await glassOf(page).boundingBox();
  await glassOf(page).click({ position: { x: x * width, y: y * height } });
  return page.getByRole("group", { name: /^Actions for/ });
}

// The live copy of a visitor's page, in the console.

import type { Locator, Page } from "@playwright/test";
import { allow } from "../support/grant";
import { button, expect } from "./fixtures";
import { test as base } from "./visiting";

export const test = base.extend({
  visit: ({ visitWith }, use) =>
    use((body: string) =>
      visitWith(body, "share_page read_page click fill_field scroll_to", { viewport: { width: 1000, height: 700 } }),
    ),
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

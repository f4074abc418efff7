// "Their page" in the console.

import type { Page } from "@playwright/test";
import { allow } from "../support/grant";
import { button, expect } from "./fixtures";

export const theirPage = (page: Page) => page.getByRole("region", { name: "Their page" });
export const miniature = (page: Page) => page.getByRole("group", { name: "Their page in miniature" });

/** An item's name goes on with its role and state, as in "Country, combobox Norway". */
export const item = (page: Page, name: string, role: string) =>
  miniature(page).getByRole("button", { name: new RegExp(`^${name} ?, ${role}`) });

/** Waits until no action or read is under way. */
export const settled = (page: Page) => expect(miniature(page)).toHaveAttribute("aria-busy", "false");

export async function askToSee(page: Page, visitor: Page) {
  await button(page, "Their page").click();
  await page.getByRole("button", { name: /ask the visitor$/i }).click();
  await allow(visitor);
  await settled(page);
}

/** Picks an item, and returns its actions. */
export async function actionsFor(page: Page, name: string, role: string) {
  await item(page, name, role).click();
  return page.getByRole("group", { name: `Actions for ${name}` });
}

export async function click(page: Page, name: string, role: string) {
  await button(await actionsFor(page, name, role), "Click").click();
  await expect(theirPage(page)).toContainText(`Clicked "${name}"`);
  await settled(page);
}

export async function fill(page: Page, name: string, role: string, value: string) {
  const actions = await actionsFor(page, name, role);
  await page.keyboard.type(value);
  await page.keyboard.press("Enter");
  await expect(actions).toBeHidden();
  await settled(page);
}

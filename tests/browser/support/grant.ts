// The visitor's say over the ready-made functions: the prompt on their page, and the bar.

import { expect, type Page } from "@playwright/test";

export const promptOf = (page: Page) => page.locator("pagehand-widget").getByRole("alertdialog");
export const barOf = (page: Page) => page.locator("pagehand-widget .help-bar");

async function answer(page: Page, name: string) {
  const button = await promptOf(page).getByRole("button", { name }).elementHandle();
  await button.click();
  await expect.poll(() => button.evaluate((node) => node.isConnected).catch(() => false)).toBe(false);
}

/** Waits for a prompt, for a grant or for one action, and answers it. */
export const allow = (page: Page) => answer(page, "Allow");
export const decline = (page: Page) => answer(page, "Decline");

export const stop = (page: Page) => barOf(page).getByRole("button", { name: "Stop" }).click();

/** Makes a call that brings one prompt, allows that, and returns the call. */
export async function granted<T>(page: Page, call: () => Promise<T>) {
  const [ended] = await Promise.all([call(), allow(page)]);
  return ended;
}

// biome-ignore-all lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.

import { join } from "node:path";
import type { Page } from "@playwright/test";
import { bundle } from "../../support/bundle";
import { test as base, expect } from "../../support/fixtures";
import { htmlPage } from "../../support/host";

export { expect };

export const test = base.extend({
  plans: [async ({}, use) => use(await bundle(join(import.meta.dirname, "plans-entry.ts"))), { scope: "worker" }],
  /** Opens a page with this body. */
  open: ({ page, host }, use) => use((body: string) => page.goto(host.serve("/account", htmlPage(body)))),
  /** Gives a page the functions, and returns what runs one there as a member: to its result, or to `{error}`. */
  actOn: async ({ plans }, use) => {
    const errors: string[] = [];
    const run = async ([name, input]) => {
      try {
        return await planOf(name, input).run();
      } catch ({ message }) {
        return { error: message };
      }
    };
    await use(async (page: Page) => {
      await page.addInitScript(`if (window === top) { ${plans} }`);
      page.on("pageerror", ({ message }) => errors.push(message));
      return (name: string, input: object) => page.evaluate(run, [name, input]);
    });
    expect(errors).toEqual([]);
  },
  act: async ({ page, actOn }, use) => use(await actOn(page)),
  /** The ref on the outline's line that has these words. */
  refOf: ({ act }, use) =>
    use(async (words: string) => {
      const { outline } = await act("read_page", {});
      const at = outline.indexOf(`] ${words}`);
      expect(at, `${words} in\n${outline}`).toBeGreaterThan(0);
      return outline.slice(outline.lastIndexOf("[", at) + 1, at);
    }),
});

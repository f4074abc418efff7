// Other people's pages, built with the real libraries, and input that goes where a visitor's would.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Locator } from "@playwright/test";
import { bundle } from "../support/bundle";
import { htmlPage } from "../support/host";
import { test as base, expect } from "../support/visitor";

export { expect };

const bundles = new Map<string, Promise<string>>();

/** A file in `pages`, or a package's classic script, which a bundler would put in strict mode. */
function scriptOf(source: string) {
  if (!/\.tsx?$/.test(source)) {
    const library = readFileSync(createRequire(import.meta.url).resolve(source), "utf8");
    return `${library};document.querySelector("main").innerHTML += '<input aria-label="Street">'`;
  }
  if (!bundles.has(source)) bundles.set(source, bundle(join(import.meta.dirname, "pages", source)));
  return bundles.get(source);
}

export async function centreOf(target: Locator) {
  await expect(target).toBeVisible();
  await target.evaluate((element) => {
    const moving = element.closest(".panel")?.getAnimations() ?? [];
    return Promise.allSettled(moving.map(({ finished }) => finished));
  });
  const { x, y, width, height } = await target.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** In the page: whether a press on the element's middle would reach it. */
export function isOnTop(element: Element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return (element.getRootNode() as ShadowRoot).elementFromPoint(x + width / 2, y + height / 2) === element;
}

/** Clicks whatever is at the target's place, with none of Playwright's scrolling and retries. */
export async function click(target: Locator) {
  const { x, y } = await centreOf(target);
  await target.page().mouse.click(x, y);
}

/** Drags a finger down from the target's middle. */
export async function swipe(target: Locator) {
  const { x, y } = await centreOf(target);
  const session = await target.page().context().newCDPSession(target.page());
  const touch = (type, touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", [{ x, y }]);
  for (const down of [30, 60, 90, 120]) await touch("touchMove", [{ x, y: y + down }]);
  await touch("touchEnd", []);
}

export const test = base.extend<{ shop: (source: string, embed: string) => Promise<string> }>({
  /** Serves a long page with this script, and returns its URL. */
  shop: ({ host }, use) => {
    let pages = 0;
    return use(async (source, embed) => {
      host.serve("/shop.js", await scriptOf(source), { "content-type": "text/javascript; charset=utf-8" });
      const body = `<div style="height: 300vh"></div><script src="/shop.js"></script>${embed}`;
      return host.serve(`/shop/${++pages}`, htmlPage(body));
    });
  },
});

// The fixture for tests of how a page is read.

// biome-ignore-all lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.

import { join } from "node:path";
import type { Page } from "@playwright/test";
import { entriesOf, parseOutline } from "../../../web/shared/outline";
import { bundle } from "../support/bundle";
import { test as base, expect } from "../support/fixtures";
import { type Host, htmlPage } from "../support/host";
import { type PageName, servePage } from "./libraries";

export { expect };

type Request = { within?: string; after?: string };

const PROBE = '<script src="/probe.js"></script>';

/** Refs differ from run to run. */
export const withoutNumbers = (outline: string) => outline.replace(/\[e\d+\]/g, "[e]");

export class Reader {
  constructor(
    readonly page: Page,
    private readonly host: Host,
  ) {}

  async open(name: PageName) {
    await this.page.goto(await servePage(this.host, name, PROBE));
  }

  /** Opens a page with nothing but this in its body. */
  async show(body: string, query = "") {
    const html = htmlPage(body + PROBE).replace(/<main>.*?<\/main>/, "");
    await this.page.goto(this.host.serve("/account", html) + query);
  }

  read(request: Request = {}) {
    return this.page.evaluate((request) => probe.read(request), request);
  }

  /** All its parts. */
  async outline(within?: string): Promise<string> {
    const parts = [await this.read({ within })];
    while (parts.at(-1).next) parts.push(await this.read({ after: parts.at(-1).next }));
    return parts.map(({ outline }) => outline).join("\n");
  }

  async lines(within?: string) {
    return withoutNumbers(await this.outline(within)).split("\n");
  }

  async ref(name: string) {
    return entriesOf(parseOutline(await this.outline())).find((entry) => entry.ref && entry.name === name).ref;
  }

  /** The name of what a ref stands for now, or the reason why it stands for nothing. */
  resolve(ref: string) {
    return this.page.evaluate((ref) => probe.resolve(ref).name, ref).catch(({ message }) => message);
  }

  async changesOf(act: () => Promise<unknown>) {
    const changes = await this.page.evaluateHandle(() => probe.watchChanges());
    await act();
    return withoutNumbers(await changes.evaluate((report) => report()));
  }
}

export const test = base.extend<{ reader: Reader }, { probeScript: string }>({
  probeScript: [async ({}, use) => use(await bundle(join(import.meta.dirname, "probe.ts"))), { scope: "worker" }],
  reader: async ({ page, host, probeScript }, use) => {
    host.serve("/probe.js", probeScript, { "content-type": "text/javascript; charset=utf-8" });
    const errors = [];
    page.on("pageerror", ({ message }) => errors.push(message));
    await use(new Reader(page, host));
    expect(errors).toEqual([]);
  },
});

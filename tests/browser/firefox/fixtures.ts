// The system's Firefox over WebDriver BiDi. Puppeteer drives it, as Playwright needs commands that Firefox ESR lacks.

// biome-ignore-all lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.

import puppeteer, { type Browser, type Page } from "puppeteer-core";
import type { Api } from "../support/api";
import { htmlPage } from "../support/host";
import { findProgram } from "../support/programs";
import { test as base, defineCounters, expect } from "../support/visitor";

export { expect };

class Tab {
  constructor(
    readonly page: Page,
    private readonly api: Api,
    private readonly site: string,
    private readonly home: string,
  ) {}

  async goto(url = this.home) {
    await this.page.goto(url);
    await this.page.waitForSelector("pagehand-widget");
  }

  /** Selectors look inside the widget. Puppeteer's own wait would not notice a change in its shadow root. */
  async find(selector: string) {
    await this.expectTexts(selector).not.toEqual([]);
    return this.page.locator(`pagehand-widget >>> ${selector}`);
  }

  async click(selector: string) {
    await (await this.find(selector)).click();
  }

  /** Takes a matcher, and retries it. */
  expectTexts(selector: string) {
    const read = (selector) =>
      [...(document.querySelector("pagehand-widget")?.shadowRoot.querySelectorAll(selector) ?? [])].map(
        (element) => element.textContent,
      );
    return expect.poll(() => this.page.evaluate(read, selector));
  }

  expectThread(...texts: string[]) {
    return this.expectTexts(".panel .bubble").toEqual(texts);
  }

  expectStatus(status: string) {
    return this.expectTexts(".status").toEqual([status]);
  }

  push(...command: unknown[]) {
    return this.page.evaluate((command) => pagehand.push(command), command);
  }

  async type(text: string) {
    await this.click("textarea");
    await this.page.keyboard.type(`${text}\n`);
  }

  /** Opens the chat, writes, and returns the conversation once the admin has joined it. */
  async converse(text: string) {
    await this.push("do", "chat:open");
    await this.type(text);
    return this.api.join(this.site, text);
  }

  declareCounters() {
    return this.page.evaluate(defineCounters);
  }

  stored() {
    return this.page.evaluate(() => ({ ...localStorage, ...sessionStorage }));
  }
}

export const test = base.extend<{ openTab: () => Promise<Tab>; tab: Tab }, { firefox: Browser }>({
  firefox: [
    async ({}, use) => {
      const executablePath = findProgram("FIREFOX", ["firefox-esr", "firefox"]);
      const firefox = await puppeteer.launch({ browser: "firefox", executablePath, timeout: 0 });
      await use(firefox);
      await firefox.close();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  openTab: async ({ firefox, api, site, host, embed }, use) => {
    const context = await firefox.createBrowserContext();
    const errors: string[] = [];
    await use(async () => {
      const page = await context.newPage();
      // Firefox reports a socket that cannot connect as an error of the page.
      page.on("pageerror", (error) => String(error).includes("ws://") || errors.push(String(error)));
      return new Tab(page, api, site.key, host.serve("/", htmlPage(embed)));
    });
    await context.close();
    expect(errors).toEqual([]);
  },
  tab: async ({ openTab }, use) => use(await openTab()),
});

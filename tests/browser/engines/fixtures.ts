// A tab in the project's engine: Firefox or WebKit.

import type { Api } from "../support/api";
import { htmlPage } from "../support/host";
import { test as base, defineCounters, expect } from "../support/visitor";
import type { Driver, Engine } from "./engine";
import { launchFirefox } from "./firefox";
import { launchWebKit } from "./webkit";

export { expect };

class Tab {
  constructor(
    readonly page: Driver,
    private readonly api: Api,
    private readonly site: string,
    private readonly home: string,
  ) {}

  async goto(url = this.home) {
    await this.page.goto(url);
    await this.find(".launcher");
  }

  /** Selectors look inside the widget. A driver's own wait would not notice a change in its shadow root. */
  find(selector: string) {
    return this.expectTexts(selector).not.toEqual([]);
  }

  async click(selector: string) {
    await this.find(selector);
    await this.page.click(selector);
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
    await this.page.type(`${text}\n`);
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

const LAUNCHERS = { firefox: launchFirefox, webkit: launchWebKit };

type WorkerFixtures = { engineName: keyof typeof LAUNCHERS; engine: Engine };

export const test = base.extend<{ openTab: () => Promise<Tab>; tab: Tab }, WorkerFixtures>({
  engineName: ["firefox", { scope: "worker", option: true }],
  engine: [
    async ({ engineName }, use) => {
      const engine = await LAUNCHERS[engineName]();
      await use(engine);
      await engine.close();
    },
    { scope: "worker", timeout: 120_000 },
  ],
  openTab: async ({ engine, api, site, host, embed }, use) => {
    const profile = await engine.newProfile();
    await use(async () => new Tab(await profile.newTab(), api, site.key, host.serve("/", htmlPage(embed))));
    expect(await profile.close()).toEqual([]);
  },
  tab: async ({ openTab }, use) => use(await openTab()),
});

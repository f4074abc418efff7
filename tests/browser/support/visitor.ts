// A tab with the widget in it, and the fixtures that the widget's tests share.

import { createHmac, randomUUID } from "node:crypto";
import type { Page, WebSocket } from "@playwright/test";
import type { Api } from "./api";
import { test as base, expect } from "./fixtures";
import { htmlPage, snippet } from "./host";
import { FaultyProxy } from "./proxy";

export { expect };

/** In the page: declares `count`, and `slow`, which waits for `finish(value)`. Both add to `runs`, which tabs share. */
export function defineCounters() {
  const count = () => {
    localStorage.runs = Number(localStorage.runs ?? 0) + 1;
    return Number(localStorage.runs);
  };
  const slow = (_, { signal }) => {
    count();
    window.signal = signal;
    return new Promise((resolve) => {
      window.finish = resolve;
    });
  };
  pagehand.defineFunction({ name: "count", description: "Counts its runs.", handler: count });
  pagehand.defineFunction({ name: "slow", description: "Waits to be finished.", handler: slow });
}

export class Visitor {
  readonly warnings: string[] = [];
  readonly errors: string[] = [];
  readonly sockets: WebSocket[] = [];
  private readonly frames = [];

  constructor(
    readonly page: Page,
    private readonly api: Api,
    private readonly site: string,
    private readonly home: string,
  ) {
    page.on("console", (message) => message.type() === "warning" && this.warnings.push(message.text()));
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on("websocket", (socket) => {
      this.sockets.push(socket);
      socket.on("framesent", ({ payload }) => this.frames.push(JSON.parse(String(payload))));
    });
  }

  get launcher() {
    return this.page.getByRole("button", { name: /^Open chat/ });
  }

  get panel() {
    return this.page.locator("pagehand-widget").getByRole("dialog");
  }

  get input() {
    return this.panel.getByRole("textbox", { name: "Message" });
  }

  get status() {
    return this.page.locator("pagehand-widget .status");
  }

  get bubbles() {
    return this.page.locator("pagehand-widget .panel .message:not(.typing) .bubble");
  }

  get cards() {
    return this.page.locator("pagehand-widget article");
  }

  /** The frames of one type that this tab has sent. */
  sent(type: string) {
    return this.frames.filter((frame) => frame.type === type);
  }

  async goto(url = this.home) {
    await this.page.goto(url);
    await this.ready();
  }

  async reload() {
    await this.page.reload();
    await this.ready();
  }

  ready() {
    return this.page.locator("pagehand-widget").waitFor({ state: "attached" });
  }

  connected() {
    return expect(this.status).toHaveText("Connected");
  }

  push(...command: unknown[]) {
    return this.page.evaluate((command) => pagehand.push(command), command);
  }

  async type(text: string) {
    await this.input.fill(text);
    await this.input.press("Enter");
  }

  /** Opens the chat, writes, and returns the conversation once the admin has joined it. */
  async converse(text = `Hello ${randomUUID()}`) {
    await this.push("do", "chat:open");
    await this.type(text);
    return this.api.join(this.site, text);
  }

  declareCounters() {
    return this.page.evaluate(defineCounters);
  }

  runs() {
    return this.page.evaluate(() => Number(localStorage.runs ?? 0));
  }

  stored() {
    return this.page.evaluate(() => ({ ...localStorage, ...sessionStorage }));
  }
}

export function signUserToken(secret: string, claims: object) {
  const body = [
    { alg: "HS256", typ: "JWT" },
    { exp: Math.floor(Date.now() / 1000) + 3600, ...claims },
  ].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"));
  return [...body, createHmac("sha256", secret).update(body.join(".")).digest("base64url")].join(".");
}

type Fixtures = {
  /** The site's snippet. */
  embed: string;
  /** A tab that has loaded nothing yet. Its `goto()` opens a plain page with the snippet. */
  visitor: Visitor;
  /** Makes a visitor of another page: by default, a new tab of the same browser. */
  newTab: (page?: Page) => Promise<Visitor>;

  network: FaultyProxy;
  /** A page whose widget reaches the server through `network`. */
  proxied: string;
};

export const test = base.extend<Fixtures>({
  embed: ({ server, site }, use) => use(snippet(server.url, site.key)),
  newTab: async ({ context, api, site, host, embed }, use) => {
    const home = host.serve("/", htmlPage(embed));
    const visitors: Visitor[] = [];
    await use(async (page) => {
      const visitor = new Visitor(page ?? (await context.newPage()), api, site.key, home);
      visitors.push(visitor);
      return visitor;
    });
    expect(visitors.flatMap(({ errors }) => errors)).toEqual([]);
  },
  visitor: async ({ page, newTab }, use) => use(await newTab(page)),
  network: async ({ server }, use) => {
    const network = await new FaultyProxy(server.url).start();
    await use(network);
    network.stop();
  },
  proxied: ({ network, site, host }, use) => use(host.serve("/proxied", htmlPage(snippet(network.url, site.key)))),
});

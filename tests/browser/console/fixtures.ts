// `page` is the console, and fails its test on any page error or breach of the content security policy.

import { randomUUID } from "node:crypto";
import type { Locator, Page } from "@playwright/test";
import type { Conversation } from "../support/api";
import { test as base, expect } from "../support/fixtures";
import { htmlPage, snippet } from "../support/host";

export { expect };

/** A visitor in a browser of their own, with the real widget. */
export class Visitor {
  constructor(readonly page: Page) {}

  get thread() {
    return this.page.getByRole("log", { name: "Conversation" });
  }

  get composer() {
    return this.page.getByRole("textbox", { name: "Message" });
  }

  async say(text: string) {
    if (!(await this.composer.isVisible())) await this.page.getByRole("button", { name: /^Open chat/ }).click();
    await this.composer.fill(text);
    await this.composer.press("Enter");
    await expect(this.thread).toContainText(text);
  }

  push(...command: unknown[]) {
    return this.page.evaluate((command) => window.$connect.push(command), command);
  }

  /** Declares a function that notes its arguments and returns `result`. JSON text keeps `__proto__` intact. */
  declare(manifest: object, result: unknown = "done") {
    return this.page.evaluate(
      (json) => {
        const [manifest, result] = JSON.parse(json);
        window.flowWidget.defineFunction({ description: "A test function.", ...manifest }, (args) => {
          window.received.push(JSON.stringify(args));
          return result;
        });
      },
      JSON.stringify([manifest, result]),
    );
  }

  /** The arguments of each handler that has run since this was last asked. */
  async received() {
    return (await this.page.evaluate(() => window.received.splice(0))).map((json) => JSON.parse(json));
  }
}

export async function signIn(page: Page, { email, password }) {
  await page.getByLabel("E-mail address").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
}

export const list = (page: Page) => page.getByRole("region", { name: "Conversations" });
export const rows = (page: Page) => page.locator(".conversation-row");
export const composer = (page: Page) => page.getByRole("textbox", { name: "Reply" });
export const thread = (page: Page) => page.getByRole("log");
export const sidebar = (page: Page) => page.getByRole("complementary");
export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });

export const live = (page: Page) => expect(page.getByTitle("Connection to the server")).toHaveText("Live");

export async function reply(page: Page, text: string) {
  await composer(page).fill(text);
  await page.keyboard.press("Enter");
}

/** Types into the picker that is open, and takes its first choice once that is `expected`. */
export async function choose(page: Page, typed: string, expected = typed) {
  await expect(page.getByRole("dialog").getByRole("combobox")).toBeFocused();
  await page.keyboard.type(typed);
  await expect(page.getByRole("dialog").getByRole("option", { selected: true })).toContainText(expected);
  await page.keyboard.press("Enter");
}

export async function command(page: Page, label: string) {
  await page.keyboard.press("ControlOrMeta+k");
  await choose(page, label);
}

/** Collects a console's page errors, and its breaches of the content security policy. */
async function watchFaults(page: Page, faults: string[]) {
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  await page.exposeFunction("reportViolation", (violation: string) => faults.push(violation));
  await page.addInitScript(() => {
    addEventListener("securitypolicyviolation", (event) =>
      window.reportViolation(`${event.violatedDirective}: ${event.blockedURI}`),
    );
  });
}

/** Opens a function in the sidebar, and returns its form. */
export async function pick(page: Page, name: string) {
  await sidebar(page)
    .getByRole("button")
    .filter({ has: page.getByText(name, { exact: true }) })
    .click();
  return page.getByRole("form", { name, exact: true });
}

/** Presses Run, and waits until the call's outcome is on the screen. */
export async function run(form: Locator) {
  const answered = form.page().waitForResponse(/\/calls$/);
  await button(form, "Run").click();
  const { id } = await (await answered).json();
  await expect(form.locator(`[data-call="${id}"]`)).toHaveAttribute("data-status", /^(?!pending|awaiting)/);
  await expect(button(form, "Run").locator(".spin")).toHaveCount(0);
  return (await form.page().request.get(new URL(`/api/v1/calls/${id}`, form.page().url()).href)).json();
}

type Colleague = { id: string; email: string; page: Page };

type Fixtures = {
  /** Signs `page` in as the admin, and opens a path. */
  open: (path: string) => Promise<void>;
  /** Adds a member who has this test's site and no other, and opens the inbox in a browser of their own. */
  newMember: (name: string, prepare?: (page: Page) => Promise<unknown>) => Promise<Colleague>;
  newVisitor: () => Promise<Visitor>;
  /** A visitor who has written, in a conversation that the admin has joined and has open in `page`. */
  chat: { visitor: Visitor; conversation: Conversation };
};

export const test = base.extend<Fixtures, { cookies: { saved?: [] } }>({
  page: async ({ page }, use) => {
    const faults: string[] = [];
    await watchFaults(page, faults);
    await use(page);
    expect(faults).toEqual([]);
  },
  // Hashing a password is slow on purpose, so a worker's tests share one session.
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  cookies: [({}, use) => use({}), { scope: "worker" }],
  open: async ({ page, server, admin: { email, password }, cookies }, use) => {
    await page.context().addCookies(cookies.saved ?? []);
    // A test that signs in again ends it.
    if (!(await page.request.get(`${server.url}/api/v1/session`)).ok()) {
      const request = { data: { email, password }, headers: { "X-Pagehand-Console": "1" } };
      await expect(await page.request.post(`${server.url}/api/v1/session`, request)).toBeOK();
      cookies.saved = await page.context().cookies();
    }
    await use(async (path) => {
      await page.goto(server.url + path);
      await live(page);
    });
  },
  newMember: async ({ browser, server, site, api }, use) => {
    const pages: Page[] = [];
    const faults: string[] = [];
    await use(async (name, prepare) => {
      const account = { email: `${randomUUID()}@example.com`, password: "a long password" };
      const { id } = await api.post("/members", { ...account, name, role: "member", sites: [site.key] });
      const page = await (await browser.newContext()).newPage();
      pages.push(page);
      await watchFaults(page, faults);
      await prepare?.(page);
      await page.goto(server.url);
      await signIn(page, account);
      await live(page);
      return { id, email: account.email, page };
    });
    await Promise.all(pages.map((page) => page.context().close()));
    expect(faults).toEqual([]);
  },
  newVisitor: async ({ browser, server, site, host }, use) => {
    const url = host.serve("/shop", htmlPage(`<script>window.received = []</script>${snippet(server.url, site.key)}`));
    const pages: Page[] = [];
    await use(async () => {
      const page = await (await browser.newContext()).newPage();
      pages.push(page);
      await page.goto(url);
      return new Visitor(page);
    });
    await Promise.all(pages.map((page) => page.context().close()));
  },
  chat: async ({ page, newVisitor, api, site, open }, use) => {
    const visitor = await newVisitor();
    await visitor.say("Hello");
    const conversation = await api.join(site.key, "Hello");
    await open(`/inbox/${conversation.id}`);
    await expect(thread(page)).toContainText("Hello");
    await use({ visitor, conversation });
  },
});

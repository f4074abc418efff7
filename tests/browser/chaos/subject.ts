// A visitor in the chaos test, with all that their page saw and all that their callers were told.

import { type Browser, expect, type Page } from "@playwright/test";
import { type Api, Conversation } from "../support/api";
import { type Host, htmlPage, snippet } from "../support/host";
import { Visitor } from "../support/visitor";
import type { Approver } from "./approver";
import { Balancer } from "./balancer";

/** Runs in the page. Local storage outlasts reloads, and is written before a handler does anything else. */
function declare() {
  const handler = async ({ ms, fail }, { callId }) => {
    localStorage[callId] = Number(localStorage[callId] ?? 0) + 1;
    if (ms) await new Promise((resolve) => setTimeout(resolve, ms));
    if (fail) throw new Error(callId);
    return callId;
  };
  const parameters = { properties: { ms: { type: "integer" }, fail: { type: "boolean" }, answer: { type: "string" } } };
  for (const name of ["work", "approval", "consent"]) {
    const confirm = name === "consent" && (({ answer }) => answer);
    flowWidget.defineFunction({ name, description: "Notes that it ran.", parameters, confirm, handler });
  }
  // The visitor presses the button that a prompt's sentence names. "never" names none.
  const seen = new WeakSet();
  setInterval(() => {
    for (const prompt of document.querySelector("pagehand-widget")?.shadowRoot?.querySelectorAll(".prompt") ?? []) {
      if (seen.has(prompt)) continue;
      seen.add(prompt);
      const [decline, allow] = prompt.querySelectorAll(".actions button");
      ({ decline, allow })[prompt.querySelector("strong").textContent]?.click();
      // A prompt opens the chat, and painting so many calls would take the time that their handlers need.
      $connect.push(["do", "chat:close"]);
    }
  }, 50);
  $connect.push(["on", "message", ({ text }) => localStorage.setItem(`message ${text}`, "stored")]);
}

/** The functions that wait for a person, named after what they wait for. */
export const WAITS = ["approval", "consent"];

export type Stage = {
  browser: Browser;
  host: Host;
  site: string;
  approver: Approver;
  pickServer(): string;
  anyApi(): Api;
};

/** Whether the log has the yes that a call's function needs. */
export function hadItsYes({ name, approval, consented_at }) {
  return { work: true, approval: approval?.decision?.approved === true, consent: consented_at !== null }[name];
}

export class Subject {
  /** The calls as their callers were told them. */
  readonly answers = [];
  private readonly acknowledgedReplies: string[] = [];
  private conversation: string;
  private messagesSent = 0;
  private tab: Visitor;
  /** What the tab is busy with, since it can do one thing at a time. */
  private inTab: Promise<unknown> = Promise.resolve();
  private replying: Promise<unknown> = Promise.resolve();
  readonly network: Balancer;

  constructor(private readonly stage: Stage) {
    this.network = new Balancer(stage.pickServer);
  }

  async arrive(name: string) {
    const { browser, host, site, anyApi } = this.stage;
    await this.network.start();
    const home = host.serve(`/${name}`, htmlPage(`${snippet(this.network.url, site)}<script>(${declare})()</script>`));
    this.tab = new Visitor(await browser.newPage(), anyApi(), site, home);
    await this.tab.goto();
    this.conversation = (await this.tab.converse(`Hello ${name}`)).id;
    await this.tab.push("do", "chat:close");
    return this;
  }

  private get thread() {
    return new Conversation(this.stage.anyApi(), this.conversation);
  }

  /** Returns whether the call was sent to the page, as far as the caller can tell. */
  async call(name: string, args: object) {
    const answer = await this.thread.call(name, args, { timeout_s: 1.5 }).catch(ignoreOutage);
    if (answer) this.answers.push(answer);
    return Boolean(answer) && answer.status !== "refused";
  }

  /** Makes calls that nobody answers, for a fault to find waiting. What it returns cancels those that none found. */
  leaveWaiting() {
    const open = new Set(WAITS);
    const calls = WAITS.map((name) => this.call(name, { answer: "never" }).finally(() => open.delete(name)));
    return async () => {
      // One whose caller was cut off by a kill is left for the servers to end.
      for (const { id, name, arguments: args } of await this.pendingCalls()) {
        if (args.answer === "never" && open.has(name)) await this.stage.approver.cancel(id);
      }
      await Promise.all(calls);
    };
  }

  isCallable() {
    return this.thread.functionNames().then((names) => names.length > 0, ignoreOutage);
  }

  /** The visitor and a member each write their next numbered message. */
  exchangeMessages() {
    const number = ++this.messagesSent;
    this.inTab = this.inTab.then(() => this.tab.push("do", "message:send", [`visitor ${number}`]));
    const reply = () =>
      this.thread.say(`member ${number}`).then(() => this.acknowledgedReplies.push(`member ${number}`));
    this.replying = this.replying.then(reply).catch(ignoreOutage);
  }

  reload() {
    // The script cannot load while its server is down.
    const load = (page: Page) => async () => {
      await page.reload();
      await page.locator("pagehand-widget").waitFor({ state: "attached", timeout: 2_000 });
    };
    this.inTab = this.inTab.then(() => expect(load(this.tab.page)).toPass());
  }

  /** Compares what the page saw with the audit log and the thread. Returns the log. */
  async judge() {
    await Promise.all([this.inTab, this.replying]);
    await this.tab.push("do", "chat:open");
    await this.tab.type("The end");
    const patiently = { timeout: 60_000 };
    await expect.poll(() => this.pendingCalls(), patiently).toEqual([]);
    const readMessages = async () =>
      (await this.list(`/conversations/${this.conversation}/entries?`)).flatMap(({ text }) => text ?? []);
    await expect.poll(readMessages, patiently).toContain("The end");

    const stored = await this.tab.stored();
    const log = new Map((await this.list(`/calls?conversation=${this.conversation}`)).map((call) => [call.id, call]));
    const unrecorded = Object.keys(stored).filter((key) => key.startsWith("call_") && !log.has(key));
    expect(unrecorded, "handlers that ran without a record").toEqual([]);
    const possibleRuns = { ok: [1], error: [1], refused: [0], timeout: [0, 1], interrupted: [0, 1] };
    const untrue = [...log.values()].filter(({ id, status, result }) => {
      return !possibleRuns[status].includes(Number(stored[id] ?? 0)) || result !== (status === "ok" ? id : null);
    });
    expect(untrue, "records that disagree with what ran").toEqual([]);
    const withoutYes = [...log.values()].filter((call) => !hadItsYes(call));
    const notRefused = withoutYes.filter(({ id, status }) => id in stored || status !== "refused");
    expect(notRefused, "calls without a yes that ran, or were not refused").toEqual([]);
    const unwanted = [...log.values()].filter(({ arguments: { answer } }) => answer && answer !== "allow");
    expect(unwanted.filter(hadItsYes), "a yes that nobody gave").toEqual([]);
    expect(this.answers.map(({ id }) => log.get(id))).toEqual(this.answers);

    const messages = await readMessages();
    const heard = Object.keys(stored).flatMap((key) => key.match(/^message (.*)/)?.[1] ?? []);
    expect(messages).toEqual(expect.arrayContaining([...heard, ...this.acknowledgedReplies]));
    for (const author of ["visitor", "member"]) {
      const numbers = messages.filter((text) => text.startsWith(author)).map((text) => Number(text.split(" ")[1]));
      expect(numbers, "each once, in order").toEqual([...new Set(numbers)].sort((a, b) => a - b));
    }
    await expect(this.tab.bubbles).toHaveText(messages, patiently);
    expect(this.tab.errors).toEqual([]);
    return { calls: [...log.values()], messages };
  }

  async leave() {
    await this.tab.page.close();
    this.network.stop();
  }

  private pendingCalls() {
    return this.list(`/calls?conversation=${this.conversation}&status=pending`);
  }

  private async list(path: string) {
    const items = [];
    for (let cursor = ""; cursor !== undefined; ) {
      const stretch = await this.stage.anyApi().get(`${path}&limit=200${cursor}`);
      items.push(...stretch.items);
      cursor = stretch.next_cursor ? `&cursor=${stretch.next_cursor}` : undefined;
    }
    return items;
  }
}

/** `fetch` throws a TypeError when its server is dead. Any other failure is the test's. */
export function ignoreOutage(error: unknown) {
  if (!(error instanceof TypeError)) throw error;
}

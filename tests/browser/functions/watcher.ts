// A member's end of a live view, without the console: rrweb's own player, in a browser that can reach no network.

import { type Browser, expect, type Page } from "@playwright/test";
import WebSocket from "ws";

export class Watcher {
  /** The types of the frames that were not parts. */
  readonly heard: string[] = [];
  readonly batches: string[] = [];
  private half = "";
  private playing: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly page: Page,
    readonly socket: WebSocket,
  ) {
    socket.on("message", (data) => this.hear(JSON.parse(String(data))));
  }

  static async open(browser: Browser, serverUrl: string, token: string, conversation: string) {
    const page = await browser.newPage({ offline: true });
    await page.setContent("<!doctype html><body></body>");
    await page.addScriptTag({ path: "node_modules/@rrweb/replay/dist/replay.umd.min.cjs" });
    await page.addStyleTag({ path: "node_modules/@rrweb/replay/dist/style.css" });
    const url = `${serverUrl.replace("http", "ws")}/api/v1/conversations/${conversation}/view`;
    return new Watcher(page, new WebSocket(url, { headers: { authorization: `Bearer ${token}` } }));
  }

  get copy() {
    return this.page.frameLocator("iframe");
  }

  events() {
    return this.batches.flatMap((batch) => JSON.parse(batch));
  }

  /** The latest `page` event. */
  news() {
    return this.events().findLast(({ data }) => data.tag === "page")?.data.payload;
  }

  /** Names an element of the copy for a call. */
  async refOf(selector: string) {
    await expect(this.copy.locator(selector)).toBeVisible();
    const id = await this.page.evaluate(
      (selector) => player.getMirror().getId(player.iframe.contentDocument.querySelector(selector)),
      selector,
    );
    return this.news().refs + id;
  }

  async close() {
    this.socket.removeAllListeners("message").terminate();
    await this.playing;
    await this.page.close();
  }

  private hear({ type, text, last }) {
    this.half = type === "part" ? this.half + text : type === "ping" ? this.half : "";
    if (type === "ping") this.socket.send('{"type":"pong"}');
    else if (type !== "part") this.heard.push(type);
    if (!last) return;
    const batch = this.half;
    this.batches.push(batch);
    this.half = "";
    this.playing = this.playing.then(() => this.page.evaluate(play, batch));
  }
}

function play(batch: string) {
  const events = JSON.parse(batch);
  if (events[0].type === 4) {
    window.player?.destroy();
    window.player = new rrwebReplay.Replayer([], { liveMode: true, useVirtualDom: false, mouseTail: false });
    player.startLive(1);
  }
  // What is older than the start is played at once.
  for (const event of events) player.addEvent({ ...event, timestamp: 0 });
}

// Which live views this page sends. The server says who is watching, and this has the last word: a view needs a grant
// that this tab has, under which `share_page` has run. Until then, recorder.js is not even fetched.

import type { Recorder, StartRecorder } from "../recorder/contract";
import type { ToPage } from "../widget/protocol";
import type { Grants } from "./consent/grants";
import { resolveAlsoIn } from "./page/refs";

type View = { grant: string; close?: () => void };

export class Views {
  /** By their tickets. */
  #views = new Map<string, View>();
  #recorder?: Promise<Recorder>;
  #failures = 0;
  #server;
  #regionsUrl;
  #grants;
  #changed;

  constructor(server: URL, regionsUrl: URL, grants: Grants, changed: () => void) {
    this.#server = server;
    this.#regionsUrl = regionsUrl;
    this.#grants = grants;
    this.#changed = changed;
    addEventListener("pagehide", () => this.#closeAll());
  }

  /** What `share_page` does. */
  async allow(grant: string, signal: AbortSignal) {
    await this.#load();
    signal.throwIfAborted();
    this.#grants.share(grant);
  }

  isWatching(grant: string) {
    return [...this.#views.values()].some((view) => view.grant === grant);
  }

  hear(frame: ToPage) {
    // What broke the chat's socket may have broken these too, unnoticed. The next invitation opens them again.
    if (frame.type === "welcome") this.#closeAll();
    if (frame.type === "view" && !this.#views.has(frame.ticket) && this.#grants.isShared(frame.grant)) {
      this.#open(frame.ticket, { grant: frame.grant });
    }
  }

  /** Closes those whose grant has ended. */
  review() {
    for (const [ticket, { grant }] of this.#views) if (!this.#grants.isShared(grant)) this.#close(ticket);
  }

  async #open(ticket: string, view: View) {
    this.#views.set(ticket, view);
    this.#changed();
    const recorder = await this.#load().catch(() => undefined);
    if (this.#views.get(ticket) !== view) return;
    if (recorder) view.close = recorder.open(ticket, () => this.#close(ticket));
    else this.#close(ticket);
  }

  #close(ticket: string) {
    this.#views.get(ticket)?.close?.();
    if (this.#views.delete(ticket)) this.#changed();
  }

  #closeAll() {
    for (const ticket of this.#views.keys()) this.#close(ticket);
  }

  #load() {
    this.#recorder ??= this.#fetchRecorder();
    return this.#recorder;
  }

  async #fetchRecorder() {
    // A browser remembers a failed import by its address.
    const url = `${this.#server}recorder.js${this.#failures ? `?try=${this.#failures}` : ""}`;
    try {
      const { start }: { start: StartRecorder } = await import(/* @vite-ignore */ url);
      const recorder = start(this.#server, this.#regionsUrl);
      resolveAlsoIn(recorder);
      return recorder;
    } catch {
      this.#failures++;
      this.#recorder = undefined;
      throw new Error("The page could not load recorder.js, so it is not shared.");
    }
  }
}

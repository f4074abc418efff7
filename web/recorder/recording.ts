// The one rrweb that all the views of a page share. It runs only while some view can take what it says.

import { EventType } from "@rrweb/types";
import { listenToFields, stopListeningToFields } from "./echoes";
import { type RrEvent, startRrweb, takeSnapshot } from "./rrweb";
import type { View } from "./view";

const LEAST_PAUSE_MS = 1_000;
/** So that snapshots take at most a tenth of the page's time. */
const PAUSE_PER_MS = 10;

export class Recording {
  #views;
  #stop?: () => void;
  #timer?: number;
  #nextSnapshotAt = 0;

  constructor(views: Set<View>) {
    this.#views = views;
  }

  /** For whenever a view has come or gone, has lost its copy, or has room for a new one. Never acts inside rrweb's own call. */
  review() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#settle());
  }

  #settle() {
    const views = [...this.#views];
    if (!views.some((view) => view.copy)) this.#halt();
    if (views.length === 0) stopListeningToFields();
    if (!views.some((view) => view.wantsSnapshot())) return;
    const began = performance.now();
    if (began < this.#nextSnapshotAt) {
      this.#timer = setTimeout(() => this.#settle(), this.#nextSnapshotAt - began);
      return;
    }
    // rrweb would wait for the same, and could not be told from one that has failed.
    if (document.readyState !== "loading") this.#snapshot(views);
    const ended = performance.now();
    this.#nextSnapshotAt = ended + Math.max(LEAST_PAUSE_MS, PAUSE_PER_MS * (ended - began));
    this.review();
  }

  #snapshot(views: View[]) {
    try {
      listenToFields();
      if (this.#stop) takeSnapshot();
      else this.#stop = startRrweb((event) => this.#hear(event));
      if (!this.#stop) throw new Error("rrweb did not start.");
    } catch {
      for (const view of views) view.giveUp("failed");
    }
  }

  #hear(event: RrEvent) {
    for (const view of this.#views) {
      if (event.type === EventType.Meta) view.beginCopy();
      view.hear(event);
    }
  }

  #halt() {
    this.#stop?.();
    this.#stop = undefined;
  }
}

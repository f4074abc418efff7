// One member's view of this page. Changes wait here while the member or the network is slow, and are merged meanwhile.
// When too many have piled up they are dropped, and a new snapshot takes their place once there is room.

import { EventType } from "@rrweb/types";
import type { Trouble } from "../shared/view";
import { byteLength, toJson } from "../widget/text";
import { Copy } from "./copy";
import { Line } from "./line";
import type { Recording } from "./recording";
import type { RrEvent } from "./rrweb";

/** As on the server. */
const BATCH_BYTES = 8 << 20;
const LEAST_PAUSE_MS = 40;
/** So that batches take at most a fifth of the page's time. */
const PAUSE_PER_MS = 4;
/** Some changes come with no event: a form's reset, a popover, a file that has loaded, a new address. */
const LOOK_EVERY_MS = 500;
const RETRY_MS = 15_000;
/** For a change to reach the member's eyes, and their click to come back. */
const NOTICING_MS = 1_000;

export class View {
  /** None while it waits for a snapshot. */
  copy?: Copy;
  #line;
  #recording;
  #timer?: number;
  #looking;
  #nextBatchAt = 0;
  #retry?: number;
  /** Since when changes have waited for room. */
  #behindSince?: number;

  constructor(server: URL, ticket: string, recording: Recording, closed: () => void) {
    this.#recording = recording;
    this.#line = new Line(server, ticket, () => (this.copy ? this.#schedule() : recording.review()), closed);
    this.#looking = setInterval(() => {
      this.copy?.lookAgain();
      this.#schedule();
    }, LOOK_EVERY_MS);
  }

  wantsSnapshot() {
    return !this.copy && this.#canTakeSnapshot();
  }

  /** A snapshot follows. One that another view has asked for is taken too, since it numbers the stylesheets anew. */
  beginCopy() {
    if (this.copy || this.#canTakeSnapshot()) this.copy = new Copy();
  }

  hear(event: RrEvent) {
    if (this.copy?.note(event) === false) this.#dropCopy();
    this.#schedule();
  }

  isTooNew(text: Node) {
    const rewrittenAt = this.copy?.rewrittenAt.get(text);
    return rewrittenAt !== undefined && rewrittenAt > (this.#behindSince ?? performance.now()) - NOTICING_MS;
  }

  giveUp(reason: Trouble["reason"]) {
    this.#dropCopy();
    if (!this.#line.hasRoom()) return;
    this.#line.send(batchOf([{ type: EventType.Custom, data: { tag: "trouble", payload: { reason } } }]));
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => {
      this.#retry = undefined;
      this.#recording.review();
    }, RETRY_MS);
  }

  close() {
    clearTimeout(this.#timer);
    clearTimeout(this.#retry);
    clearInterval(this.#looking);
    this.copy = undefined;
    this.#line.close();
  }

  #canTakeSnapshot() {
    return this.#line.hasRoom() && this.#retry === undefined;
  }

  #dropCopy() {
    this.copy = undefined;
    this.#recording.review();
  }

  #schedule() {
    this.#behindSince = this.#line.hasRoom() ? undefined : (this.#behindSince ?? performance.now());
    if (this.#timer !== undefined || !this.copy?.hasNews() || !this.#line.hasRoom()) return;
    this.#timer = setTimeout(() => this.#sendBatch(), this.#nextBatchAt - performance.now());
  }

  #sendBatch() {
    this.#timer = undefined;
    const began = performance.now();
    try {
      const events = this.copy?.take();
      if (!events) return this.#dropCopy();
      if (events.length === 0) return;
      const batch = batchOf(events);
      if (byteLength(batch) > BATCH_BYTES) return this.giveUp("too_large");
      this.#line.send(batch);
    } catch {
      this.giveUp("failed");
    } finally {
      const ended = performance.now();
      this.#nextBatchAt = ended + Math.max(LEAST_PAUSE_MS, PAUSE_PER_MS * (ended - began));
    }
  }
}

function batchOf(events: RrEvent[]) {
  const timestamp = Date.now();
  return toJson(events.map((event) => ({ ...event, timestamp })));
}

// Messages and events until the server has stored them. They go one at a time, so a refusal cannot reorder them.

import { warn } from "./events";
import type { Attachment, Frame } from "./protocol";

/** With whole attachments, to show while it is unsent. */
export type Message = Omit<Frame<"message">, "attachments"> & { attachments: Attachment[] };
export type Outgoing = Message | Frame<"event">;
/** An accepted message stays until its entry arrives, so that it never leaves the screen. */
type Unsent = Readonly<{ frame: Outgoing; state: "waiting" | "accepted" | "failed" }>;
export type UnsentMessage = Unsent & { frame: Message };

export const toFrame = (item: Outgoing) =>
  item.type === "message" ? { ...item, attachments: item.attachments.map(({ id }) => id) } : item;

export class Outbox {
  #items = new Map<string, Unsent>();
  #inFlight?: string;
  #send;

  constructor(send: (frame: Frame<"message" | "event">) => void) {
    this.#send = send;
  }

  messages() {
    return [...this.#items.values()].filter((item): item is UnsentMessage => item.frame.type === "message");
  }

  waiting() {
    return [...this.#items.values()].flatMap(({ frame, state }) => (state === "waiting" ? frame : []));
  }

  add(frame: Outgoing) {
    this.#items.delete(frame.client_id);
    this.#items.set(frame.client_id, { frame, state: "waiting" });
    this.#sendNext();
  }

  resend() {
    this.#inFlight = undefined;
    this.#sendNext();
  }

  accepted(id: string) {
    this.#finish(id, "accepted");
  }

  refused(id: string, reason: string) {
    warn(`The server refused a message or event: ${reason}`);
    this.#finish(id, "failed");
  }

  /** Returns whether it was this page's. */
  remove(id: string) {
    const had = this.#items.delete(id);
    this.#sendNext();
    return had;
  }

  failAll() {
    for (const { client_id } of this.waiting()) this.#finish(client_id, "failed");
  }

  clear() {
    this.#items.clear();
  }

  #finish(id: string, state: Unsent["state"]) {
    const item = this.#items.get(id);
    if (item?.frame.type === "message") this.#items.set(id, { ...item, state });
    else this.#items.delete(id);
    this.#sendNext();
  }

  #sendNext() {
    const [next] = this.waiting();
    if (next?.client_id === this.#inFlight) return;
    this.#inFlight = next?.client_id;
    if (next) this.#send(toFrame(next));
  }
}

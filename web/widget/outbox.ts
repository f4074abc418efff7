// Messages and events until the server has stored them. They go one at a time, so a refusal cannot reorder them.
// Every tab of their writer sends them, and the server stores each id once.

import { warn } from "./events";
import type { Kept, Message, Outgoing, Unsent } from "./kept";
import type { Frame } from "./protocol";

/** A shorter wait still passes for sending. */
const HELD_AFTER_MS = 5_000;

export type UnsentMessage = Unsent & { frame: Message };

type Owner = {
  send(frame: Frame<"message" | "event">): void;
  isInThread(clientId: string): boolean;
  uploadAgain(attachments: Message["attachments"]): Promise<Message["attachments"]>;
  changed(): void;
};

export const toFrame = (item: Outgoing) =>
  item.type === "message" ? { ...item, attachments: item.attachments.map(({ id }) => id) } : item;

const isMessage = (item: Unsent): item is UnsentMessage => item.frame.type === "message";

export class Outbox {
  /** When the server will take the next message, while it is over a limit. */
  declare heldUntil?: number;
  /** The id of the latest message that failed while this page was there to see it. */
  declare news?: string;
  #kept;
  #owner;
  /** An accepted message stays until its entry arrives, so that it never leaves the screen. */
  #accepted = new Map<string, UnsentMessage>();
  #inFlight?: string;
  #holdTimer?: number;
  /** The messages whose files are being uploaded again, or have been. */
  #renewals = new Map<string, "going" | "done">();

  constructor(kept: Kept, owner: Owner) {
    this.#kept = kept;
    this.#owner = owner;
  }

  messages() {
    const unsent = this.#kept.list("unsent").filter(isMessage);
    return [...this.#accepted.values(), ...unsent.filter(({ frame }) => !this.#accepted.has(frame.client_id))];
  }

  isAccepted(id: string) {
    return this.#accepted.has(id);
  }

  waiting() {
    return this.#kept.list("unsent").flatMap(({ frame, failed }) => (failed ? [] : frame));
  }

  /** One that had failed goes to the end. */
  add(frame: Outgoing) {
    this.#renewals.delete(frame.client_id);
    this.#kept.set(`unsent:${frame.client_id}`);
    this.#kept.set(`unsent:${frame.client_id}`, { frame });
    this.#sendNext();
  }

  resend() {
    this.#inFlight = undefined;
    this.#sendNext();
  }

  /** For when something was added or removed, in any tab. A message that the server took stays on screen. */
  follow(removed?: Partial<Unsent>) {
    const frame = removed?.frame;
    if (frame?.type === "message" && !removed?.failed && !this.#owner.isInThread(frame.client_id)) {
      this.#accepted.set(frame.client_id, { frame });
    }
    this.#sendNext();
  }

  accepted(id: string) {
    const item = this.#kept.get(`unsent:${id}`);
    this.#kept.set(`unsent:${id}`);
    this.follow({ frame: item?.frame });
  }

  hold(ms: number) {
    this.heldUntil = ms > HELD_AFTER_MS ? Date.now() + ms : undefined;
    clearTimeout(this.#holdTimer);
    this.#holdTimer = setTimeout(() => this.resend(), ms);
  }

  /** Only whoever uploaded a file can send it, within a day. So after a sign-in or a long wait it goes up again. */
  async refused(id: string, reason: string) {
    const [frame, renewal] = [this.#kept.get(`unsent:${id}`)?.frame, this.#renewals.get(id)];
    if (renewal === "going") return;
    if (frame?.type === "message" && frame.attachments.length && !renewal) {
      this.#renewals.set(id, "going");
      const attachments = await this.#owner.uploadAgain(frame.attachments).catch(() => undefined);
      this.#renewals.set(id, "done");
      if (attachments && this.#kept.get(`unsent:${id}`)) {
        this.#kept.set(`unsent:${id}`, { frame: { ...frame, attachments } });
        return this.resend();
      }
    }
    warn(`The server refused a message or event: ${reason}`);
    this.#fail(id);
    this.#owner.changed();
  }

  /** Returns whether it was here. */
  remove(id: string) {
    const had = this.#accepted.delete(id) || Boolean(this.#kept.get(`unsent:${id}`));
    this.#kept.set(`unsent:${id}`);
    this.#sendNext();
    return had;
  }

  failAll() {
    for (const { client_id } of this.waiting()) this.#fail(client_id);
  }

  /** For when the thread in which their entries were expected has gone. */
  forgetAccepted() {
    this.#accepted.clear();
  }

  #fail(id: string) {
    const item = this.#kept.get(`unsent:${id}`);
    const failed = item && isMessage(item) ? { ...item, failed: true } : undefined;
    if (failed) this.news = id;
    this.#kept.set(`unsent:${id}`, failed);
    this.#sendNext();
  }

  #sendNext() {
    const [next] = this.waiting();
    if (next && next.client_id === this.#inFlight) return;
    this.#inFlight = next?.client_id;
    this.heldUntil = undefined;
    if (next) this.#owner.send(toFrame(next));
  }
}

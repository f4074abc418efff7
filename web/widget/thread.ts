// What the visitor sees of the conversation. Entries are only ever shown: none of them starts a call.

import type { Author, Cursor, Frame, Outlook, VisitorEntry } from "./protocol";

const ACTIVITY_MS = 5_000;

type Activity = Extract<Frame<"typing" | "awaiting_approval">, { author: Author }>;

const sameAuthor = (a: Author, b?: Author) => a.kind === b?.kind && a.name === b.name;

export class Thread {
  declare cursor?: Cursor;
  /** What someone is doing for the visitor, who would otherwise see nothing. */
  declare activity?: Activity;
  declare partial?: Frame<"partial">;
  declare outlook?: Outlook;
  /** The latest message that arrived while this page was there to see it. */
  declare news?: VisitorEntry;
  /** From the conversations before this one, for as long as the page lives. */
  #earlier: VisitorEntry[] = [];
  #current = new Map<number, VisitorEntry>();
  #readSeqs = new Map<string, number>();
  #activityTimer?: number;

  entries() {
    return [...this.#earlier, ...[...this.#current.values()].sort((a, b) => a.seq - b.seq)];
  }

  has(clientId: string) {
    return this.entries().some(({ client_id }) => client_id === clientId);
  }

  /** Returns the messages that are new to this page. */
  apply({ cursor, entries }: Frame<"entries">) {
    if (cursor.conversation !== this.cursor?.conversation) {
      this.#earlier = this.entries();
      this.#current.clear();
    }
    this.cursor = cursor;
    const fresh = entries.filter(({ seq, kind }) => kind === "message" && !this.#current.has(seq));
    for (const entry of entries) this.#current.set(entry.seq, entry);
    // Whoever waits for a call has stopped writing, and its card or its question says so.
    for (const { author } of [...fresh, ...entries.filter(({ call }) => call?.status === "pending")]) {
      if (sameAuthor(author, this.activity?.author)) this.activity = undefined;
    }
    if (fresh.some(({ author }) => author.kind === this.partial?.author.kind)) this.partial = undefined;
    return fresh;
  }

  showActivity(activity: Activity, ended: () => void) {
    this.activity = activity;
    clearTimeout(this.#activityTimer);
    this.#activityTimer = setTimeout(() => {
      this.activity = undefined;
      ended();
    }, ACTIVITY_MS);
  }

  readSeq(conversation = this.cursor?.conversation ?? "") {
    return this.#readSeqs.get(conversation) ?? 0;
  }

  markRead(conversation: string, seq: number) {
    this.#readSeqs.set(conversation, Math.max(seq, this.readSeq(conversation)));
  }

  unread() {
    const readSeq = this.readSeq();
    return [...this.#current.values()].filter(
      ({ seq, kind, author }) => seq > readSeq && kind === "message" && author.kind !== "visitor",
    );
  }

  clear() {
    this.cursor = this.activity = this.partial = this.outlook = undefined;
    this.#earlier = [];
    this.#current.clear();
    this.#readSeqs.clear();
  }
}

// The grants that the visitor has given in this tab. An end counts here at once, and is kept until the server has it.

import type { Author, GrantEnd, ToPage } from "../../widget/protocol";
import { randomId } from "../../widget/text";
import { chat } from "./link";
import { TabStore } from "./tab-store";

/** As on the server, which a page that is offline would not hear from. */
const IDLE_MS = 15 * 60_000;
/** A call that set out before the visitor pressed Allow may ask for the same grant just after. */
const JUST_GIVEN_MS = 5_000;

type Grant = {
  id: string;
  /** As inquiries name them. */
  holder: string;
  author: Author;
  /** Who gave it. */
  visitor?: string;
  givenAt: number;
  expiresAt: number;
  /** Whether the server has recorded it. Until then it allows nothing. */
  isStarted?: boolean;
  /** Whether `share_page` has run under it. */
  isShared?: boolean;
  end?: GrantEnd;
};

export class Grants {
  #grants = new Map<string, Grant>();
  #store;
  #changed;
  #isShown = true;
  #expiry?: number;

  constructor(key: string, changed: () => void) {
    this.#store = new TabStore<Grant>(key);
    this.#changed = changed;
    addEventListener("pagehide", () => {
      this.#isShown = false;
      this.#store.leave([...this.#grants.values()]);
      this.#grants.clear();
    });
    addEventListener("pageshow", () => {
      this.#isShown = true;
      this.review();
    });
    // The page before this one may go only after this one has started.
    addEventListener("storage", (event) => event.key === key && this.#store.left().length > 0 && this.review());
  }

  has(id?: string | null) {
    const grant = this.#grants.get(id ?? "");
    return Boolean(grant?.isStarted && !grant.end && grant.expiresAt > Date.now());
  }

  isShared(id: string) {
    return this.has(id) && Boolean(this.#grants.get(id)?.isShared);
  }

  share(id: string) {
    const grant = this.#grants.get(id);
    if (grant) grant.isShared = true;
    this.review();
  }

  wasStopped(id?: string | null) {
    return this.#grants.get(id ?? "")?.end === "stopped";
  }

  /** Those who are helping now. */
  holders(): { id: string; author: Author }[] {
    return [...this.#grants.values()].filter(({ id }) => this.has(id));
  }

  /** Returns the id if that grant is live here. Its idle minutes then begin again. */
  use(id?: string) {
    const grant = this.#grants.get(id ?? "");
    if (!grant || !this.has(id)) return undefined;
    grant.expiresAt = Date.now() + IDLE_MS;
    this.review();
    return id;
  }

  give(holder: string, author: Author) {
    const [id, now] = [randomId(), Date.now()];
    this.#grants.set(id, { id, holder, author, visitor: chat?.visitor, givenAt: now, expiresAt: now + IDLE_MS });
    this.review();
    return id;
  }

  justGivenTo(wanted: string) {
    const isRecent = ({ givenAt }: Grant) => Math.abs(Date.now() - givenAt) < JUST_GIVEN_MS;
    return [...this.#grants.values()].find((grant) => grant.holder === wanted && !grant.end && isRecent(grant))?.id;
  }

  endAll(reason: GrantEnd) {
    for (const grant of this.#grants.values()) this.#end(grant, reason);
    this.review();
  }

  hear(frame: ToPage) {
    if (frame.type === "welcome") for (const grant of this.#grants.values()) this.#tell(grant);
    // An end may have been refused as one frame too many.
    if (frame.type === "ping") for (const grant of this.#grants.values()) if (grant.end) this.#tell(grant);
    if (frame.type === "inquiry") this.#learn(frame.call.grant, true);
    // One that is not live may only have yet to start.
    if (frame.type === "grant" && (frame.live || this.#grants.get(frame.id)?.isStarted)) {
      this.#learn(frame.id, frame.live);
    }
    if (frame.type !== "entries") return;
    for (const { event } of frame.entries) {
      if (event && "grant" in event) this.#learn(event.grant, event.type === "grant_started");
    }
  }

  /** Takes over what the page before has left, and ends what is idle or another visitor's. */
  review() {
    if (!chat || !this.#isShown) return;
    const inherited = this.#store.left();
    for (const grant of inherited) this.#grants.set(grant.id, grant);
    for (const grant of this.#grants.values()) {
      if (chat.visitor !== undefined && chat.visitor !== grant.visitor) this.#end(grant, "signed_out");
      if (grant.expiresAt > Date.now()) continue;
      // Untold, the server comes to the same by itself.
      this.#end(grant, "idle");
      this.#grants.delete(grant.id);
    }
    for (const grant of inherited) this.#tell(grant);
    const all = [...this.#grants.values()];
    this.#store.keep(all);
    clearTimeout(this.#expiry);
    const next = Math.min(...all.map(({ expiresAt }) => expiresAt));
    if (all.length > 0) this.#expiry = setTimeout(() => this.review(), Math.min(next - Date.now(), IDLE_MS));
    this.#changed();
  }

  #learn(id: string | null | undefined, isLive: boolean) {
    const grant = this.#grants.get(id ?? "");
    if (!grant || (isLive && grant.isStarted)) return;
    if (isLive) grant.isStarted = true;
    else this.#grants.delete(grant.id);
    // The server had nothing to end when it was first told.
    if (isLive && grant.end) this.#tell(grant);
    this.review();
  }

  #end(grant: Grant, reason: GrantEnd) {
    if (grant.end) return;
    grant.end = reason;
    this.#tell(grant);
  }

  #tell({ id, end }: Grant) {
    chat?.send({ type: "grant", id, end }, id);
  }
}

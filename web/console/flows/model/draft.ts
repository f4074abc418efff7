// A site's draft while it is edited: undo, autosave, and what happens when someone else saves too.

import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { api, body, isRefusal } from "../../api/client";
import type { FlowDraft } from "../../api/types";
import { useSession } from "../../session/session";
import { type Flow, isTooLarge, TOO_LARGE } from "./flow";
import { readFlow } from "./layout";

const SAVE_AFTER_MS = 500;
const RETRY_AFTER_MS = 4_000;
const SAME_EDIT_MS = 1_500;
const MOST_UNDOS = 100;

export interface DraftState {
  flow: Flow;
  past: Flow[];
  future: Flow[];
  /** The server's draft, which `flow` was edited from. */
  stored: FlowDraft;
  /** What `flow` is when there is nothing to save. */
  saved: Flow;
  /** Someone else's draft. Nothing is saved until the admin has chosen between the two. */
  theirs?: FlowDraft;
  failure?: Error;
  notice?: string;
  /** A draft that `flow` has taken the place of, and that would otherwise be lost. */
  replaced?: object;
}

/** The API stores any object as a draft. */
export function drawable(stored: FlowDraft): Pick<DraftState, "flow" | "notice" | "replaced"> {
  try {
    return { flow: readFlow(stored.flow) };
  } catch (error) {
    const notice = `The saved draft cannot be drawn, and an edit here replaces it. ${(error as Error).message}`;
    return { flow: { version: 1, nodes: [], edges: [] }, notice, replaced: stored.flow };
  }
}

function opened(stored: FlowDraft, replaced?: Flow): DraftState {
  const notice = replaced && "Someone else has changed this draft. You are looking at their version.";
  const drawn = { notice, replaced, ...drawable(stored) };
  // History ends here, or undo would take back someone else's work.
  return { ...drawn, saved: drawn.flow, stored, past: [], future: [], theirs: undefined, failure: undefined };
}

export function readDraft(key: string): Promise<FlowDraft> {
  return body(api.GET("/sites/{key}/flow", { params: { path: { key } } }));
}

export class Draft {
  state: DraftState;
  readonly #listeners = new Set<() => void>();
  #timer: number | undefined;
  #lastEdit: { group?: string; at: number } = { at: 0 };
  /** Requests go one at a time, since each needs the revision that the last one left. */
  #queue: Promise<unknown> = Promise.resolve();
  /** The JSON of a save that got no answer, and so may have been stored. */
  #unanswered: string | undefined;

  #isHeldStill = false;

  constructor(
    readonly site: string,
    stored: FlowDraft,
  ) {
    this.state = opened(stored);
    addEventListener("beforeunload", (event) => this.state.flow !== this.state.saved && event.preventDefault());
  }

  readonly subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  /** Edits of one `group` in quick succession, such as typing, are undone together. */
  readonly edit = (change: (flow: Flow) => Flow, group?: string): Flow => {
    const { flow, past } = this.state;
    const next = change(flow);
    if (JSON.stringify(next) === JSON.stringify(flow)) return flow;
    if (isTooLarge(next.nodes, next.edges)) {
      this.#set({ notice: `Nothing was added. ${TOO_LARGE}`, replaced: undefined });
      return flow;
    }
    const continues = group && group === this.#lastEdit.group && Date.now() - this.#lastEdit.at < SAME_EDIT_MS;
    this.#show(next, continues ? past : [...past, flow].slice(-MOST_UNDOS), [], group);
    return next;
  };

  readonly undo = () => {
    const { flow, past, future } = this.state;
    const previous = past.at(-1);
    if (previous) this.#show(previous, past.slice(0, -1), [flow, ...future]);
  };

  readonly redo = () => {
    const { flow, past, future } = this.state;
    if (future[0]) this.#show(future[0], [...past, flow], future.slice(1));
  };

  /** Resolves once the server has what is on the screen, and throws why not. */
  save(): Promise<FlowDraft> {
    return this.#inTurn(async () => {
      while (!this.state.theirs && (this.state.flow !== this.state.saved || this.#unanswered)) await this.#put();
      if (this.state.theirs) throw new Error("Someone else has changed the draft. Choose which one to keep first.");
      return this.state.stored;
    });
  }

  /** Saves in the background, and tries again for as long as the server cannot be reached. */
  saveAfter(ms: number) {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(async () => {
      try {
        await this.save();
        this.#set({ failure: undefined });
      } catch (error) {
        if (this.state.theirs) return;
        this.#set({ failure: error as Error });
        if (!isRefusal(error)) this.saveAfter(RETRY_AFTER_MS);
      }
    }, ms);
  }

  /** Takes in what has changed on the server. */
  #read() {
    return this.#inTurn(async () => {
      const stored = await readDraft(this.site);
      if (stored.revision === this.state.stored.revision) this.#set({ stored });
      else if (this.state.flow === this.state.saved && !this.#unanswered) {
        this.#set(opened(stored, this.state.flow));
      }
    });
  }

  /** The same when the server says that something has changed. */
  async follow() {
    if (!this.#isHeldStill) await this.#read();
  }

  /** The same after a change of the member's own, which must not seem to have failed if only this does. */
  look() {
    return this.#read().catch(() => {});
  }

  /** Keeps others' changes from replacing a draft that the member is about to publish, until what it returns is called. */
  holdStill() {
    this.#isHeldStill = true;
    return () => {
      this.#isHeldStill = false;
      this.look();
    };
  }

  keepTheirs() {
    const { theirs, flow } = this.state;
    if (theirs) this.#set(opened(theirs, flow));
  }

  dismissNotice() {
    this.#set({ notice: undefined });
  }

  keepMine() {
    const { theirs } = this.state;
    if (!theirs) return;
    this.#set({ stored: theirs, saved: drawable(theirs).flow, theirs: undefined });
    this.saveAfter(0);
  }

  async #put() {
    const { flow, stored } = this.state;
    const request = { params: { path: { key: this.site } }, body: { flow, revision: stored.revision } };
    try {
      this.#set({ stored: await body(api.PUT("/sites/{key}/flow", request)), saved: flow, failure: undefined });
      this.#unanswered = undefined;
    } catch (error) {
      if (isRefusal(error) && error.status === 409) return this.#meetOtherDraft();
      if (!isRefusal(error)) this.#unanswered ??= JSON.stringify(flow);
      throw error;
    }
  }

  async #meetOtherDraft() {
    const other = await readDraft(this.site);
    const isOurs = JSON.stringify(other.flow) === this.#unanswered;
    this.#unanswered = undefined;
    this.#set(isOurs ? { stored: other, saved: drawable(other).flow } : { theirs: other, failure: undefined });
  }

  #show(flow: Flow, past: Flow[], future: Flow[], group?: string) {
    this.#lastEdit = { group, at: Date.now() };
    this.#set({ flow, past, future, notice: undefined });
    this.saveAfter(SAVE_AFTER_MS);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  #set(change: Partial<DraftState>) {
    this.state = { ...this.state, ...change };
    for (const listener of this.#listeners) listener();
  }
}

/** Drafts outlive the editor, so that going to another page loses neither unsaved edits nor undo. */
const drafts = new Map<string, Draft>();

export function useDraft(site: string, initial: FlowDraft): [Draft, DraftState] {
  const key = `${useSession().member.id} ${site}`;
  const draft = drafts.get(key) ?? new Draft(site, initial);
  drafts.set(key, draft);
  useQuery({
    queryKey: ["draft-changes", site],
    queryFn: () => draft.follow().then(() => null),
    meta: { follows: ["flow"], urgent: true },
  });
  return [draft, useSyncExternalStore(draft.subscribe, () => draft.state)];
}

import { isRefusal, randomId } from "../api/client";
import type { Edit } from "../api/types";
import { changesTo, same } from "./changes";
import { answered, conflicts, type Draft, type DraftStore, type Sent, shown, UNTOUCHED } from "./draft";
import type { Labels, Values } from "./fields";
import type { Source } from "./source";

export type EditRequest = { body: Edit; headers: Record<string, string> };

/** Something on the server that a form edits. */
export interface Editable<Saved extends object, V extends Values> {
  /** Names the unsaved work: the id of the site or member that it belongs to, then a topic, with dots between. */
  draft: string;
  /** A field may hold a secret, so unsaved work is never written to the browser's storage. */
  secret?: boolean;
  source: Source<Saved>;
  labels: Labels<NoInfer<V>>;
  /** The form's fields. Two members' changes merge unless they are to the same one. */
  read(saved: Saved): V;
  /** The properties of `Saved` that the fields stand for. What it throws is shown, and nothing is sent. */
  write(values: V, saved: Saved): Partial<NoInfer<Saved>>;
  /** Properties that are objects, and must not be merged part by part. */
  whole?: string[];
  /** Posts to the `/edits` route. */
  send(request: EditRequest): Promise<NoInfer<Saved>>;
  /** A value in words, where it is not text, a tick or a list of texts that explain themselves. */
  show?(field: string, value: unknown): string | undefined;
}

/** Lets TypeScript work out the types, from `source` and `read`. */
export function editable<Saved extends object, V extends Values>(described: Editable<Saved, V>): Editable<Saved, V> {
  return described;
}

const MOST_TRIES = 4;
/** The server looks for the key before it gives any of these. A 401, say, tells nothing about an earlier try. */
const PROVES_UNSAVED = [400, 404, 409];

/**
 * Resolves to what is now saved, or to nothing if the member must first choose between their value and another's.
 *
 * The server refuses an edit if a value is no longer what it was read as. One value can stand for several fields, as the
 * periods do for the days of a week, so the edit is then made anew on the latest, unless a field is in conflict.
 */
export async function save<Saved extends object, V extends Values>(
  { source, read, write, whole, send }: Editable<Saved, V>,
  { current, update }: DraftStore,
): Promise<Saved | undefined> {
  let outrun = false;

  async function deliver(sent: Sent, isRepeat: boolean) {
    const settle = (change: (draft: Draft) => Draft) =>
      update((now) => (now.sent?.key === sent.key ? change(now) : now));
    try {
      const answer = await send({ body: { changes: sent.changes }, headers: { "Idempotency-Key": sent.key } });
      source.store(answer);
      settle((draft) => answered(draft, sent, read(answer)));
      return answer;
    } catch (error) {
      if (!isRefusal(error) || (isRepeat && !PROVES_UNSAVED.includes(error.status))) throw error;
      settle(({ touched }) => ({ touched }));
      const isConflict = error.code === "edit_conflict";
      outrun ||= isConflict;
      if (isConflict || error.status === 404) await source.readAgain();
      // After a repeat, what the form holds now gets its own try.
      if (!isConflict && !isRepeat) throw error;
    }
  }

  const unanswered = current().sent;
  if (unanswered) {
    await source.readAgain();
    const saved = source.current();
    const isAsBefore =
      saved && Object.entries(unanswered.fields).every(([field, { from }]) => same(read(saved)[field], from));
    // One that never arrived must not be made now: the member may have taken it back.
    if (isAsBefore) update(({ touched }) => ({ touched }));
    else await deliver(unanswered, true);
  }
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const [draft, saved] = [current(), source.current()];
    if (!saved) throw new Error("It has been deleted.");
    if (conflicts(draft, read(saved)).length > 0) return undefined;
    const changes = changesTo(saved, write(shown(draft, read(saved)), saved), whole);
    if (changes.length === 0) {
      if (outrun) break;
      update(() => UNTOUCHED);
      return saved;
    }
    const sent = { key: randomId(), changes, fields: draft.touched };
    update((now) => ({ ...now, sent }));
    const answer = await deliver(sent, false);
    if (answer) return answer;
  }
  throw new Error("Someone else has just changed this, so nothing was saved. Check the form, and save again.");
}

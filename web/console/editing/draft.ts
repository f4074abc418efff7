// A member's unsaved work on one form. It holds only the fields that they touched, so the others follow the server.

import type { EditChange } from "../api/types";
import { useSession } from "../session/session";
import { readStored, updateStored, useStored } from "../ui/stored";
import { same } from "./changes";
import type { Values } from "./fields";

export interface Draft {
  /** `from` is what the field showed when it was first touched. */
  touched: Record<string, { from?: unknown; to?: unknown }>;
  /** A save that has had no answer yet, so it may have arrived. */
  sent?: Sent;
}

export interface Sent {
  key: string;
  changes: EditChange[];
  /** Of the fields that were touched at that time. */
  fields: Draft["touched"];
}

export const UNTOUCHED: Draft = { touched: {} };

export interface DraftStore<Kept extends Draft = Draft> {
  current(): Kept;
  update(change: (draft: Kept) => Kept): void;
}

/** A `secret` draft is kept in memory only, so it does not outlive a reload. */
export function useDraft<Kept extends Draft = Draft>(name: string, secret = false): [Kept, DraftStore<Kept>] {
  // Signing out, and a deletion, forget each key that has the id of the member or of what was deleted.
  const key = `drafts.${useSession().member.id}.${name}`;
  const untouched = UNTOUCHED as Kept;
  const [draft] = useStored(key, untouched);
  return [
    draft,
    { current: () => readStored(key, untouched), update: (change) => updateStored(key, untouched, change, { secret }) },
  ];
}

export function shown<V extends Values>({ touched }: Draft, saved: V): V {
  return { ...saved, ...Object.fromEntries(Object.entries(touched).map(([field, { to }]) => [field, to])) };
}

export function touch(draft: Draft, saved: Values, changed: Values): Draft {
  const touched = { ...draft.touched };
  for (const [field, to] of Object.entries(changed)) {
    touched[field] = { from: field in touched ? touched[field]?.from : saved[field], to };
    if (same(to, saved[field]) && !isInDoubt(draft, field)) delete touched[field];
  }
  return { ...draft, touched };
}

/** The fields that both this member and someone else have changed, each to something different. */
export function conflicts(draft: Draft, saved: Values): string[] {
  return Object.entries(draft.touched)
    .filter(([field, { from, to }]) => !isInDoubt(draft, field) && !same(saved[field], from) && !same(saved[field], to))
    .map(([field]) => field);
}

/** Keeps this member's value, now that they have seen the other. */
export function insist(draft: Draft, saved: Values, field: string): Draft {
  return { ...draft, touched: { ...draft.touched, [field]: { ...draft.touched[field], from: saved[field] } } };
}

/** Without what the server turns out to have already. */
export function withoutSaved(draft: Draft, saved: Values): Draft {
  const isSaved = ([field, { to }]: [string, { to?: unknown }]) => same(to, saved[field]);
  if (draft.sent && !Object.entries(draft.sent.fields).every(isSaved)) return draft;
  const { touched } = draft.sent ? answered(draft, draft.sent, saved) : draft;
  return { touched: Object.fromEntries(Object.entries(touched).filter((entry) => !isSaved(entry))) };
}

/** What was typed since `sent` left stays, and now starts from the answer: the server may have tidied a value. */
export function answered(draft: Draft, sent: Sent, answer: Values): Draft {
  const touched = { ...draft.touched };
  for (const [field, { to }] of Object.entries(sent.fields)) {
    const now = touched[field];
    if (!now || same(now.to, to)) delete touched[field];
    else touched[field] = { from: answer[field], to: now.to };
  }
  return { touched };
}

/** A change that the server shows in such a field may be this member's own. */
function isInDoubt({ sent }: Draft, field: string): boolean {
  return sent !== undefined && field in sent.fields;
}

// Each act has a stored key of its own, so that two tabs never write over each other's.

import { useSyncExternalStore } from "react";
import { useSession } from "../session/session";
import type { JsonObject } from "../ui/json";
import { forgetStored, onStoredChange, readStored, storedKeys, updateStored } from "../ui/stored";
import type { Act } from "./act";

export type Owner = Pick<Act, "member" | "conversation">;

/** All that a member leaves in the browser about a conversation lies under this, and is purged by these two ids. */
export const keyOf = ({ member, conversation }: Owner, part: string) => `drafts.${member}.${conversation}.${part}`;

const actKey = (act: Act) => keyOf(act, `act.${act.id}`);
const secretKey = (act: Act) => `${actKey(act)}.arguments`;
const ACT_KEY = /^drafts\.[^.]+\.[^.]+\.act\.[^.]+$/;

let acts: Act[] = [];
/** Each keeps its array until one of its own acts changes, or a batch would draw every row again at each step. */
let byConversation = new Map<string, Act[]>();
const NONE: Act[] = [];
let isCurrent = false;
onStoredChange(() => {
  isCurrent = false;
});

/** In order. It is the same array for as long as no act changes. */
export function allActs(): Act[] {
  if (isCurrent) return acts;
  const stored = storedKeys()
    .filter((key) => ACT_KEY.test(key))
    .flatMap((key) => readStored<Act | null>(key, null) ?? [])
    .sort((a, b) => a.order - b.order || a.id.localeCompare(b.id));
  acts = unlessSame(stored, acts);
  const groups = [...Map.groupBy(acts, ({ conversation }) => conversation)];
  byConversation = new Map(groups.map(([id, own]) => [id, unlessSame(own, byConversation.get(id) ?? NONE)]));
  isCurrent = true;
  return acts;
}

function unlessSame(now: Act[], before: Act[]): Act[] {
  return now.length === before.length && now.every((act, index) => act === before[index]) ? before : now;
}

function actsIn(conversation: string | undefined): Act[] {
  const all = allActs();
  return conversation === undefined ? all : (byConversation.get(conversation) ?? NONE);
}

export function actsOf({ member, conversation }: Owner): Act[] {
  return actsIn(conversation).filter((act) => act.member === member);
}

/** The member's acts, in one conversation or in all. */
export function useActs(conversation?: string): Act[] {
  const { member } = useSession();
  return useSyncExternalStore(onStoredChange, () => actsIn(conversation)).filter((act) => act.member === member.id);
}

/** As it is now, unless it has been discarded. */
export const current = (act: Act) => readStored<Act | null>(actKey(act), null);

export function add(act: Act, secretArguments?: JsonObject) {
  if (secretArguments) updateStored<JsonObject | null>(secretKey(act), null, () => secretArguments, { secret: true });
  updateStored<Act | null>(actKey(act), null, () => act);
}

export function change(act: Act, changes: Partial<Act>) {
  updateStored<Act | null>(actKey(act), null, (stored) => stored && { ...stored, ...changes });
}

export function discard(act: Act) {
  forgetStored(actKey(act));
}

/** Null for a sensitive call that was made on another page, and for what is no call. */
export function argumentsOf(act: Act): JsonObject | null {
  return act.deed.kind === "call" ? (act.deed.arguments ?? readStored<JsonObject | null>(secretKey(act), null)) : null;
}

export const lacksArguments = (act: Act) => act.deed.kind === "call" && !argumentsOf(act);

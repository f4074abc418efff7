// Sends the first unsent act of each lane, and tries it again for as long as the member would still expect that.

import { refresh } from "../api/cache";
import { isRefusal, randomId } from "../api/client";
import { onStoredChange } from "../ui/stored";
import { type Act, isMessage, isUpload, laneOf, UNDO_WITHIN_MS } from "./act";
import { request } from "./request";
import { actsOf, allActs, change, current, discard, lacksArguments } from "./store";

const ANSWER_WAIT_MS = 10_000;
const FIRST_PAUSE_MS = 1_000;
const LONGEST_PAUSE_MS = 8_000;
const HOLD_MS = ANSWER_WAIT_MS + LONGEST_PAUSE_MS + 2_000;
const TICK_MS = 500;
/** After this, an act goes only if the member asks again. A late reply does less harm than a late call or resolve. */
const MESSAGE_FRESH_MS = 10 * 60_000;
const FRESH_MS = 30_000;
/** The last of a batch wait for the others, on a slow connection too. */
const BATCH_FRESH_MS = 2 * 60_000;
/** A call's form shows its last outcome for this long. */
const CALL_KEPT_MS = 60 * 60_000;
const DONE_KEPT_MS = 60_000;
/** A batch leaves some of the browser's six connections to everything else. */
const BATCH_AT_ONCE = 4;
/** An ended session, a slow request and a limit that lapses. */
const PASSING_REFUSALS = [401, 408, 429];

const TAB = randomId();
/** The lanes in which a request is under way. */
const underWay = new Set<string>();
const pauses = new Map<string, { tries: number; until: number }>();
let member: string | undefined;
let timer: number | undefined;

export const hold = () => ({ tab: TAB, until: Date.now() + HOLD_MS });

/** Ends the pause before the next try of one act, or of all. */
export function tryNow(act?: Act) {
  if (act) pauses.delete(act.id);
  else pauses.clear();
  soon();
}

/** Sends this member's acts until the function that it returns is called. */
export function startSending(memberId: string): () => void {
  member = memberId;
  const listening = new AbortController();
  addEventListener("online", () => tryNow(), { signal: listening.signal });
  addEventListener("pagehide", letGo, { signal: listening.signal });
  const unsubscribe = onStoredChange(soon);
  soon();
  return () => {
    member = undefined;
    listening.abort();
    unsubscribe();
  };
}

/** So that the next page, or another tab, goes on at once. */
function letGo() {
  for (const act of allActs()) if (act.state === "unsent" && act.held?.tab === TAB) change(act, { held: undefined });
}

/** Not at once, since a change is told of in the middle of whatever made it. */
function soon() {
  queueMicrotask(advance);
}

function advance() {
  clearTimeout(timer);
  const mine = allActs().filter((act) => act.member === member);
  const unsent = mine.filter(({ state }) => state === "unsent");
  const firsts = new Map(unsent.toReversed().map((act) => [laneOf(act), act]));
  for (const act of unsent) {
    const isFirst = firsts.get(laneOf(act)) === act;
    if (current(act) !== act || (isFirst && underWay.has(laneOf(act))) || isHeldElsewhere(act)) continue;
    if (isStale(act)) fail(act, "It could not be sent in time, so it goes only if you ask again.");
    else if (isFirst && (!act.batch || underWay.size < BATCH_AT_ONCE)) consider(act);
  }
  for (const act of mine) if (isSpent(act)) discard(act);
  if (firsts.size > 0) timer = window.setTimeout(advance, TICK_MS);
}

function isSpent({ state, deed, batch, pressedAt }: Act): boolean {
  const keptMs = deed.kind === "call" ? CALL_KEPT_MS : batch ? UNDO_WITHIN_MS : DONE_KEPT_MS;
  return state === "done" && Date.now() - pressedAt > keptMs;
}

const isHeldElsewhere = ({ held }: Act) => held !== undefined && held.tab !== TAB && Date.now() < held.until;
const freshMs = (act: Act) => (isMessage(act) ? MESSAGE_FRESH_MS : act.batch ? BATCH_FRESH_MS : FRESH_MS);
const isStale = (act: Act) => Date.now() - act.pressedAt > freshMs(act);

function consider(act: Act) {
  if (lacksArguments(act)) {
    // The tab that has them may still be open.
    if (!act.held) fail(act, "The page was reloaded, and a sensitive call's arguments are not kept.");
    return;
  }
  const uploads = isMessage(act) ? act.deed.files.filter(isUpload) : [];
  const lost = uploads.find(({ problem }) => problem);
  if (lost) return fail(act, `${lost.name} was not attached. ${lost.problem}`);
  if (uploads.length === 0 && Date.now() >= (pauses.get(act.id)?.until ?? 0)) attempt(act);
}

async function attempt(act: Act) {
  underWay.add(laneOf(act));
  // Stored first, since the page may be gone before the answer comes.
  change(act, { held: hold(), unsure: true });
  const patience = new AbortController();
  const deadline = setTimeout(() => patience.abort(), ANSWER_WAIT_MS);
  try {
    const outcome = await request(act, patience.signal);
    pauses.delete(act.id);
    // Another tab may have got further.
    if (current(act)?.state !== "done") change(act, { problem: undefined, unsure: false, ...outcome });
    if (outcome.state === "failed") stopLater(act);
  } catch (error) {
    if (current(act)?.state === "unsent") setBack(act, error as Error);
  }
  clearTimeout(deadline);
  underWay.delete(laneOf(act));
  soon();
}

function setBack(act: Act, error: Error) {
  if (isRefusal(error)) {
    change(act, { unsure: act.unsure });
    if (error.status === 401) refresh(["session"]);
    if (!PASSING_REFUSALS.includes(error.status)) return fail(act, error.message);
  }
  const tries = pauses.get(act.id)?.tries ?? 0;
  pauses.set(act.id, { tries: tries + 1, until: Date.now() + Math.min(FIRST_PAUSE_MS * 2 ** tries, LONGEST_PAUSE_MS) });
  change(act, { problem: isRefusal(error) ? error.message : "The server cannot be reached." });
}

function fail(act: Act, problem: string) {
  pauses.delete(act.id);
  change(act, { state: "failed", problem });
  stopLater(act);
}

/** The member no longer wants it. */
export function withdraw(act: Act) {
  if (act.state === "unsent") stopLater(act);
  pauses.delete(act.id);
  discard(act);
}

/** "Done, it is refunded" and Resolve both count on what came before them. */
function stopLater(act: Act) {
  for (const later of actsOf(act)) {
    if (later.state !== "unsent" || later.order <= act.order || laneOf(later) !== laneOf(act)) continue;
    change(later, { state: "failed", problem: "What you sent before it did not go through.", behind: act.id });
  }
}

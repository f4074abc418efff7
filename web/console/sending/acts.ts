// The way in: every screen that sends something in a conversation does it through `useSend`, or in a batch.

import { cache } from "../api/cache";
import { randomId } from "../api/client";
import { entriesQuery } from "../inbox/queries";
import { useSession } from "../session/session";
import { type Act, type Deed, isMessage, isUnfinished, isUpload, laneOf } from "./act";
import { hold, tryNow } from "./sender";
import { actsOf, add, argumentsOf, change, lacksArguments, type Owner } from "./store";

/** Two presses within this time are one. */
export const ONE_PRESS_MS = 500;

export type Send = ReturnType<typeof useSend>;

interface Options {
  /** Keeps a call's arguments out of the browser's storage. */
  sensitive?: boolean;
  /** An act that may have arrived. This one takes its id, so that the server accepts only one of the two. */
  replaces?: string;
  /** How far the member has seen the conversation without opening it. */
  seen?: number;
  batch?: Act["batch"];
}

/** Returns the function that sends a deed. */
export function useSend(conversation: string) {
  const member = useSession().member.id;
  return (deed: Deed, options?: Options) => send({ member, conversation }, deed, options);
}

export function send({ member, conversation }: Owner, deed: Deed, options: Options = {}): Act {
  const { sensitive, replaces, seen, batch } = options;
  const entries = cache.getQueryData(entriesQuery(conversation).queryKey);
  // If the thread shows the first, the member knows that this is a second.
  const inherited = entries?.some(({ client_id }) => client_id === replaces) ? undefined : replaces;
  const earlier = actsOf({ member, conversation });
  const now = Date.now();
  const act: Act = {
    id: inherited ?? randomId(),
    member,
    conversation,
    deed,
    order: Math.max(now, (earlier.at(-1)?.order ?? 0) + 1),
    pressedAt: now,
    seen: lastSeen(conversation, seen),
    batch,
    state: "unsent",
    held: hold(),
  };
  const same = repeated(act, earlier);
  if (same && batch) change(same, { batch });
  if (same && (same.state === "failed" || same.problem)) retry({ ...same, seen: act.seen ?? same.seen });
  else if (same) return same;
  else if (sensitive && deed.kind === "call") add({ ...act, deed: { ...deed, arguments: undefined } }, deed.arguments);
  else add(act);
  return same ?? act;
}

/** The act that a press only repeats. A message never does, since sending it empties the composer. */
function repeated(act: Act, earlier: Act[]): Act | undefined {
  if (isMessage(act)) return undefined;
  const lane = earlier.filter((other) => laneOf(other) === laneOf(act));
  // Join, Leave, Join are three things.
  const candidates = act.deed.kind === "call" ? lane : lane.slice(-1);
  return candidates.findLast(
    (other) =>
      meaning(other) === meaning(act) && (other.state !== "done" || act.pressedAt - other.pressedAt < ONE_PRESS_MS),
  );
}

const meaning = (act: Act) => JSON.stringify({ ...act.deed, arguments: argumentsOf(act) });

function lastSeen(conversation: string, atLeast: number | undefined): number | undefined {
  const inThread = cache.getQueryData(entriesQuery(conversation).queryKey)?.at(-1)?.seq;
  return inThread === undefined ? atLeast : Math.max(inThread, atLeast ?? 0);
}

export function canRetry(act: Act): boolean {
  const lostFile = isMessage(act) && act.deed.files.some((file) => isUpload(file) && file.problem);
  return (act.state === "failed" || act.state === "unsent") && !lacksArguments(act) && !lostFile;
}

/** Sends it again under the same id, and then whatever its failure had stopped. */
export function retry(act: Act) {
  const seen = lastSeen(act.conversation, act.seen);
  const again = {
    state: "unsent",
    pressedAt: Date.now(),
    held: hold(),
    problem: undefined,
    behind: undefined,
  } as const;
  tryNow(act);
  change(act, { ...again, seen });
  for (const stopped of actsOf(act)) if (stopped.behind === act.id && !isUnfinished(stopped)) change(stopped, again);
}

// A batch is one press that acts in several conversations. Each gets an act of its own, and so succeeds or fails alone.

import { useSession } from "../session/session";
import type { Act, Deed } from "./act";
import { send } from "./acts";
import { discard, useActs } from "./store";

export interface Part {
  conversation: string;
  deed: Deed;
  /** What takes it back, unless it changes nothing. */
  undo?: Deed;
  /** The conversation's revision when the member chose it. */
  seen?: number;
}

/** The acts of the member's latest batch, and the way to send another. */
export function useBatch() {
  const member = useSession().member.id;
  const all = useActs().filter(({ batch }) => batch);
  const latest = all.reduce((at, { batch }) => Math.max(at, batch?.at ?? 0), 0);

  /** What has failed stays until it is dealt with. */
  function dismiss() {
    for (const act of all) if (act.state === "done") discard(act);
  }

  function sendBatch(verb: string, parts: Part[]) {
    dismiss();
    const batch = { at: Date.now(), verb };
    for (const { conversation, deed, undo, seen } of parts) {
      send({ member, conversation }, deed, { seen, batch: { ...batch, undo } });
    }
  }

  return { acts: all.filter(({ batch }) => batch?.at === latest), sendBatch, dismiss };
}

export function undoing(acts: Act[]): Part[] {
  return acts.flatMap(({ conversation, state, batch }) =>
    state === "done" && batch?.undo ? { conversation, deed: batch.undo } : [],
  );
}

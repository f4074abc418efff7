import { useRef, useState } from "react";
import type { Conversation } from "../api/types";

export const MOST_SELECTED = 100;

export type Selection = ReturnType<typeof useSelection>;

/**
 * Which of the listed conversations are ticked. One that leaves the list loses its tick, so that nothing out of sight is
 * acted on. `scope` says what is listed, and another one clears the selection.
 */
export function useSelection(listed: Conversation[], scope: string) {
  // With each one's revision when it was ticked: what its visitor writes after that has not been seen.
  const [ticks, setTicks] = useState<ReadonlyMap<string, number>>(new Map());
  const [isBegun, setBegun] = useState(false);
  const [lastScope, setLastScope] = useState(scope);
  const anchor = useRef<string>(undefined);
  const chosen = listed.filter(({ id }) => ticks.has(id));

  function keep(conversations: Conversation[]) {
    const most = conversations.slice(0, MOST_SELECTED);
    setTicks(new Map(most.map(({ id, revision }) => [id, ticks.get(id) ?? revision])));
    setBegun(false);
  }

  if (scope !== lastScope) {
    setLastScope(scope);
    keep([]);
  } else if (chosen.length < ticks.size) keep(chosen);

  /** With `range`, also those between it and the one that was toggled last. */
  function toggle(id: string, range = false) {
    const place = (wanted: string | undefined) => listed.findIndex(({ id }) => id === wanted);
    const to = place(id);
    const from = range && chosen.length > 0 && place(anchor.current) >= 0 ? place(anchor.current) : to;
    const span = listed.slice(Math.min(from, to), Math.max(from, to) + 1);
    const others = chosen.filter((conversation) => !span.includes(conversation));
    anchor.current = id;
    keep(ticks.has(id) ? others : [...others, ...span]);
  }

  return {
    chosen,
    /** A press on a row then ticks it, and does not open it. */
    isActive: isBegun || chosen.length > 0,
    hasAll: chosen.length === Math.min(listed.length, MOST_SELECTED),
    has: (id: string) => ticks.has(id),
    seenAt: (id: string) => ticks.get(id),
    toggle,
    /** Shows the boxes with none ticked, for a finger, which cannot hover. */
    begin: () => setBegun(true),
    takeAll: () => keep([...new Set([...chosen, ...listed])]),
    clear: () => keep([]),
  };
}

import { useEffect, useState } from "react";
import type { Draft } from "./draft";

/** State that is noted in `kept`, where it lasts as long as its draft does: a visit to another page does not lose it. */
export function useKept<T>(kept: WeakMap<Draft, T>, draft: Draft, start: (last: T | undefined) => T) {
  const state = useState(() => start(kept.get(draft)));
  const [value] = state;
  useEffect(() => void kept.set(draft, value), [kept, draft, value]);
  return state;
}

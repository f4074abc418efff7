// Moves through a list that draws only what is in view.

import { nextTask, until } from "./time";
import { descendants } from "./tree";

const DRAW_MS = 150;
/** With the steps around it, this leaves an answer within a call's default of ten seconds. */
const SWEEP_MS = 4_000;
/** Some of the last screen stays in view, so nothing falls between two. */
const SCREEN = 0.85;

/** Returns whether it moved. */
export async function scrollList(list: Element, top: number, signal: AbortSignal) {
  const [from, drawn] = [list.scrollTop, list.textContent];
  const hasRoomBelow = () =>
    descendants(list).some(
      (row) => row.children.length === 0 && row.getBoundingClientRect().top > list.getBoundingClientRect().bottom,
    );
  signal.throwIfAborted();
  list.scrollTo({ top, behavior: "instant" });
  if (list.scrollTop === from) return false;
  // The browser's own event comes with the next frame, and in the background never.
  list.dispatchEvent(new Event("scroll", { bubbles: list === list.ownerDocument.scrollingElement }));
  await nextTask();
  await nextTask();
  await until(() => list.textContent !== drawn || (top > from && hasRoomBelow()), DRAW_MS, signal);
  return true;
}

export const scrollScreen = (list: Element, direction: "up" | "down", signal: AbortSignal) =>
  scrollList(list, list.scrollTop + list.clientHeight * (direction === "up" ? -SCREEN : SCREEN), signal);

/** Looks at each screen from the top, until something is found. `isWhole` is false if time ran out first. */
export async function sweep<T>(list: Element, look: () => T | undefined, signal: AbortSignal) {
  const end = performance.now() + SWEEP_MS;
  await scrollList(list, 0, signal);
  for (;;) {
    const found = look();
    if (found || performance.now() > end) return { found, isWhole: false };
    if (!(await scrollScreen(list, "down", signal))) return { found, isWhole: true };
  }
}

// rrweb, and the shapes of its events.

import { record } from "@rrweb/record";
import type { eventWithoutTime, IMirror } from "@rrweb/types";
import { WIDGET } from "../functions/page/survey";

export type RrEvent = eventWithoutTime;

/** Gives each node of the page its id. */
export const mirror: IMirror<Node> = record.mirror;

/** Starts with a snapshot. Returns what stops it, and takes away all that rrweb has put on the page's prototypes. */
export function startRrweb(emit: (event: RrEvent) => void): (() => void) | undefined {
  const stop = record({
    emit,
    blockSelector: WIDGET,
    // Sites use rrweb's own class names for other recorders. What is private here has one rule, in `kinds.ts`.
    blockClass: "pagehand-unused",
    inlineStylesheet: false,
    sampling: { mousemove: 20, mousemoveCallback: 40, scroll: 50 },
    // Its hooks run inside the page's own calls. Those must not fail for rrweb's errors, and must for the browser's:
    // CSS-in-JS libraries count their rules by which `insertRule` throws.
    errorHandler: (error) => Object.prototype.toString.call(error) !== "[object DOMException]",
  });
  if (!stop) return undefined;
  return () => {
    stop();
    // It would keep every node alive, and go on listening to frames (see `vite.config.ts`).
    mirror.reset();
  };
}

export const takeSnapshot = (): void => record.takeFullSnapshot();

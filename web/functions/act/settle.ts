// Waits until the page has finished answering an action, and never for long.

import { documentIn } from "../page/tree";
import { announceFocus } from "./focus";
import type { Overheard } from "./overhear";
import { pause } from "./time";
import { descendants, hasBox } from "./tree";

const LOOK_EVERY_MS = 30;
const QUIET_MS = 120;
/** Changes that go on for longer belong to a clock or a carousel. */
const RESTLESS_MS = 1_000;
/** With the steps before it, this leaves an answer well within a call's default of ten seconds. */
const BUSY_MS = 4_000;
const SPINNER = "[aria-busy=true], progress:not([value]), [role~=progressbar]:not([aria-valuenow])";

const isTransition = (sign: Element | Animation) =>
  "effect" in sign && sign.effect?.getComputedTiming().endTime !== Infinity;

/** An endless animation is a spinner if it turns. Otherwise it is an ornament, such as a focus ring that pulses. */
function isWork(sign: Element | Animation) {
  if (!("effect" in sign)) return true;
  return !isTransition(sign) && /rotate/.test(JSON.stringify((sign.effect as KeyframeEffect).getKeyframes()));
}

/** A tab in the background draws no frames, so a dialog that fades in there would stay unseen. */
function skipTransitions(signs: (Element | Animation)[]) {
  for (const sign of signs)
    if ("effect" in sign && Number(sign.effect?.getComputedTiming().endTime) <= RESTLESS_MS) sign.finish();
}

/** Watches until `signal` aborts. Call it before acting, so that what was going on already is not waited for. */
export function watchActivity(heard: Overheard, signal: AbortSignal) {
  const roots = [document, ...descendants().flatMap((element) => element.shadowRoot ?? documentIn(element) ?? [])];
  let changedAt = 0;
  const observer = new MutationObserver(() => {
    changedAt = performance.now();
  });
  for (const root of roots)
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  signal.addEventListener("abort", () => observer.disconnect());

  const signs = () =>
    roots.flatMap((root) => [
      ...[...root.querySelectorAll(SPINNER)].filter(hasBox),
      ...root.getAnimations().filter(({ playState }) => playState === "running"),
    ]);
  const old = new Set(signs());

  /** Returns whether it did settle. It waits for at least `patienceMs`, as pages put off some work on a timer. */
  return async function settle(patienceMs: number, limitMs = BUSY_MS) {
    const start = performance.now();
    let busyAt = start;
    let movedAt = start;
    for (;;) {
      await pause(LOOK_EVERY_MS, signal);
      announceFocus();
      const now = performance.now();
      const fresh = signs().filter((sign) => !old.has(sign));
      if (document.hidden) skipTransitions(fresh);
      if (heard.isWaiting() || heard.destination() || fresh.some(isWork)) busyAt = now;
      else if (fresh.some(isTransition)) movedAt = now;
      if (now - start > limitMs) return busyAt < now;
      const isQuiet = now - Math.max(busyAt, changedAt) >= QUIET_MS && movedAt < now;
      if ((isQuiet && now - start >= patienceMs) || now - busyAt > RESTLESS_MS) return true;
    }
  };
}

// Deadlines without trusting the visitor's clock: the server gives each as an offset from a moment noted here.

import type { Invocation } from "./protocol";

const STAMPS_KEPT = 16;

const stamps = new Map<number, () => number>();
let latest = 0;

/** `performance.now()` can stall in sleep and `Date.now()` can be set back, so the one that moved more counts. */
export function stopwatch() {
  const steady = performance.now();
  const wall = Date.now();
  return () => Math.max(performance.now() - steady, Date.now() - wall);
}

export function takeStamp() {
  stamps.set(++latest, stopwatch());
  stamps.delete(latest - STAMPS_KEPT);
  return latest;
}

export const msLeft = ({ stamp, expires_in_ms }: Invocation) => expires_in_ms - (stamps.get(stamp)?.() ?? Infinity);

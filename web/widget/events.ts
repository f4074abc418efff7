// What the widget tells the site's code: events, and warnings in the browser console.

import type { Emit } from "./contract";

const warned = new Set<string>();

/** For the second script. The listeners are with the first. */
export let emit: Emit;

export function emitThrough(next: Emit) {
  emit = next;
}

/** Says each thing once: a page may declare on every render. */
export function warn(message: string) {
  if (!warned.has(message)) console.warn(`[Pagehand] ${message}`);
  warned.add(message);
}

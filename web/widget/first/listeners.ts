// The listeners that the site's code adds with `on`.

import type { Events } from "../contract";

export type Listener = (payload?: unknown) => void;

const NAMES = ["ready", "chat:opened", "chat:closed", "message", "unread", "call", "token:expired"];
const listeners = new Map(NAMES.map((name) => [name, new Set<Listener>()]));
let ready = false;

/** Listeners run later and one by one, so one that throws or pushes a command cannot break a step half done. */
function notify(name: string, listener: Listener, payload?: unknown) {
  queueMicrotask(() => listeners.get(name)?.has(listener) && listener(payload));
}

export function emit(name: keyof Events, payload?: unknown) {
  ready ||= name === "ready";
  for (const listener of listeners.get(name) ?? []) notify(name, listener, payload);
}

export function listen(name: string, listener: Listener, on: boolean) {
  const set = listeners.get(name);
  if (!set) throw new Error(`the events are ${NAMES.join(", ")}`);
  set[on ? "add" : "delete"](listener);
  if (on && ready && name === "ready") notify(name, listener);
}

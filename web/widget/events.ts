// What the widget tells the site's code: events, and warnings in the browser console.

import type { Author, CallerKind } from "./protocol";

type Payloads = {
  ready: [];
  "chat:opened": [];
  "chat:closed": [];
  message: [{ text: string; author: Author; createdAt: string }];
  unread: [number];
  call: [{ id: string; name: string; arguments: unknown; caller: CallerKind; status: "ok" | "error" }];
  "token:expired": [];
};

export type Listener = (payload?: unknown) => void;

const NAMES = ["ready", "chat:opened", "chat:closed", "message", "unread", "call", "token:expired"];
const listeners = new Map(NAMES.map((name) => [name, new Set<Listener>()]));
const warned = new Set<string>();
let ready = false;

/** Listeners run later and one by one, so one that throws or pushes a command cannot break a step half done. */
function notify(name: string, listener: Listener, payload?: unknown) {
  queueMicrotask(() => listeners.get(name)?.has(listener) && listener(payload));
}

export function emit<Name extends keyof Payloads>(name: Name, ...[payload]: Payloads[Name]) {
  ready ||= name === "ready";
  for (const listener of listeners.get(name) ?? []) notify(name, listener, payload);
}

export function listen(name: string, listener: Listener, on: boolean) {
  const set = listeners.get(name);
  if (!set) throw new Error(`the events are ${NAMES.join(", ")}`);
  set[on ? "add" : "delete"](listener);
  if (on && ready && name === "ready") notify(name, listener);
}

/** Says each thing once: a page may declare on every render. */
export function warn(message: string) {
  if (!warned.has(message)) console.warn(`[Pagehand] ${message}`);
  warned.add(message);
}

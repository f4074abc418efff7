import { useSyncExternalStore } from "react";

// State that outlives a reload. Where storage is denied or full, it lasts as long as the page does.
// A key holds, between dots, the ids of the member and of whatever its value is about, so that it is erased with them.

const PREFIX = "pagehand.console.";
const values = new Map<string, unknown>();
/** For keys that have no value: React needs the same object at each read. */
const defaults = new Map<string, unknown>();
const erased = new Set<string>();
const listeners = new Set<() => void>();

addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(PREFIX)) return;
  values.delete(key.slice(PREFIX.length));
  defaults.delete(key.slice(PREFIX.length));
  notify();
});

function notify() {
  for (const listener of listeners) listener();
}

export function onStoredChange(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function withStorage<T>(action: (storage: Storage) => T): T | undefined {
  try {
    return action(localStorage);
  } catch {
    return undefined;
  }
}

export function readStored<T>(key: string, initial: T): T {
  if (!values.has(key) && !defaults.has(key)) {
    const onDisk = withStorage((storage) => JSON.parse(storage.getItem(PREFIX + key) ?? "null"));
    (onDisk == null ? defaults : values).set(key, onDisk ?? initial);
  }
  return (values.has(key) ? values : defaults).get(key) as T;
}

/** A `secret` value is kept in memory only, so it lasts as long as the page does. */
export function updateStored<T>(key: string, initial: T, change: (current: T) => T, { secret = false } = {}) {
  if (key.split(".").some((part) => erased.has(part))) return;
  const value = change(readStored(key, initial));
  const json = JSON.stringify(value);
  const isDefault = json === JSON.stringify(initial);
  (isDefault ? values : defaults).delete(key);
  (isDefault ? defaults : values).set(key, value);
  withStorage((storage) =>
    secret || isDefault ? storage.removeItem(PREFIX + key) : storage.setItem(PREFIX + key, json),
  );
  notify();
}

/** The setter keeps working after its component has gone. */
export function useStored<T>(key: string, initial: T): [T, (change: (current: T) => T) => void] {
  const value = useSyncExternalStore(onStoredChange, () => readStored(key, initial));
  return [value, (change) => updateStored(key, initial, change)];
}

/** Every key that has a value. */
export function storedKeys(): string[] {
  const onDisk = (withStorage(Object.keys) ?? []).filter((key) => key.startsWith(PREFIX));
  return [...new Set([...values.keys(), ...onDisk.map((key) => key.slice(PREFIX.length))])];
}

export function forgetStored(keyPrefix: string) {
  for (const map of [values, defaults]) for (const key of map.keys()) if (key.startsWith(keyPrefix)) map.delete(key);
  withStorage((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(PREFIX + keyPrefix)) storage.removeItem(key);
  });
  notify();
}

/** With `forGood`, a request that is still under way cannot bring any of it back. */
export function forgetAbout(id: string, { forGood = false } = {}) {
  if (forGood) erased.add(id);
  for (const key of storedKeys()) if (key.split(".").includes(id)) forgetStored(key);
}

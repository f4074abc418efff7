// What is worth keeping through a reload, but not for longer than a day.

import { readStored, storedKeys, updateStored, useStored } from "../ui/stored";

const KEPT_MS = 24 * 3_600_000;

type Kept<T> = { value: T; at: number } | null;

for (const key of storedKeys().filter((key) => /^drafts\.[^.]+\.[^.]+\.(function|suggestions)(\.|$)/.test(key))) {
  if (Date.now() - (readStored<Kept<unknown>>(key, null)?.at ?? 0) > KEPT_MS) updateStored(key, null, () => null);
}

export const readKept = <T>(key: string) => readStored<Kept<T>>(key, null)?.value;

export const useKeptAt = <T>(key: string) => useStored<Kept<T>>(key, null)[0]?.value;

export function keep<T>(key: string, value: T | undefined, secret = false) {
  updateStored<Kept<T>>(key, null, () => (value === undefined ? null : { value, at: Date.now() }), { secret });
}

import type { EditChange } from "../api/types";
import { isObject, own } from "../ui/json";

/** Whether two JSON values are equal. An absent value equals null. */
export function same(one: unknown, other: unknown): boolean {
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((item, index) => same(item, other[index]));
  if (isObject(one) && isObject(other))
    return namesIn(one, other).every((name) => same(own(one, name), own(other, name)));
  return (one ?? null) === (other ?? null);
}

/** The changes that give `saved` the properties of `wanted`. Objects are compared part by part, but for `whole`. */
export function changesTo(saved: object, wanted: object, whole: string[] = []): EditChange[] {
  function compare(path: string[], from: unknown, to: unknown): EditChange[] {
    if (same(from, to)) return [];
    if (!isObject(from) || !isObject(to) || whole.includes(path.join(".")))
      return [{ path, from: from ?? null, to: to ?? null }];
    return namesIn(from, to).flatMap((name) => compare([...path, name], own(from, name), own(to, name)));
  }
  return Object.entries(wanted).flatMap(([name, to]) => compare([name], own(saved, name), to));
}

function namesIn(one: object, other: object): string[] {
  return [...new Set([...Object.keys(one), ...Object.keys(other)])];
}

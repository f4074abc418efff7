// What an admin has begun to enter, and a setting cannot hold yet, such as half of a JSON object.
//
// It is kept in the draft, under a field of the node that the server does not know. So it survives a reload and
// can be undone, and the server refuses to publish or test the draft until it is finished.

import { isObject, own } from "../../ui/json";

export const UNFINISHED = "unfinished";

export class Unfinished {
  constructor(
    readonly text: string,
    /** Why it is no value. */
    readonly problem: string,
  ) {}
}

/** By the setting's name. A draft can hold anything, so whatever else is in the field is left out. */
export function unfinishedOf(settings: object): Map<string, Unfinished> {
  const field = own(settings, UNFINISHED);
  return new Map(
    Object.entries(isObject(field) ? field : {}).flatMap(([name, entry]) =>
      isObject(entry) && typeof entry.text === "string" && typeof entry.problem === "string"
        ? [[name, new Unfinished(entry.text, entry.problem)]]
        : [],
    ),
  );
}

/** The field as it is once `name` has been given `value`. */
export function unfinishedAfter(settings: object, name: string, value: unknown): object | undefined {
  const entries = unfinishedOf(settings);
  if (value instanceof Unfinished) entries.set(name, value);
  else entries.delete(name);
  return entries.size > 0 ? Object.fromEntries(entries) : undefined;
}

// What the ready-made functions return. A page can forge any of it, so each field is checked.

import type { Call } from "../api/types";
import { isObject } from "../ui/json";

/** A field of the result, if it holds text. */
export function textOf({ result }: Call, field: string): string | undefined {
  const value = isObject(result) ? result[field] : undefined;
  return typeof value === "string" ? value : undefined;
}

/** What a caller should know of an action that ran: the field's complaint, or that nothing seemed to happen. */
export function caveatOf(call: Call): string | undefined {
  return textOf(call, "problem") ?? (textOf(call, "changes") ? undefined : textOf(call, "note"));
}

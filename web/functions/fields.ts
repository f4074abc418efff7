// Form fields, and which of them no caller may fill.

import { DROPDOWN } from "./act/controls";
import { SECRET } from "./act/refusals";
import { holdsSecret } from "./page/secrets";
import { isDisabled } from "./page/states";

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export const FIELD = "textarea, select, input:not([type=submit], [type=button], [type=reset], [type=image])";

export function whyNotFillable(field: Element) {
  if (holdsSecret(field)) return SECRET;
  if (field.matches("input[type=file]")) return "takes a file, which only the visitor can choose";
  // A dropdown's input is read-only if it is not for searching.
  const isReadOnly = field.matches("[readonly], [aria-readonly=true]") && !field.matches(`input:is(${DROPDOWN})`);
  if (isDisabled(field) || isReadOnly) return "is disabled or read-only";
}

// Form fields, and which of them no caller may fill.

import { labelOf, visibleElements } from "./elements";
import { namesSecret } from "./secret-words";

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const FIELD = "textarea, select, input:not([type=submit], [type=button], [type=reset], [type=image])";
const SECRET_AUTOCOMPLETE = /\b(cc-|current-password|new-password|one-time-code)/i;

export const visibleFields = () => visibleElements().filter((element): element is Field => element.matches(FIELD));

export function holdsSecret(field: Field) {
  // For fields that say what they hold only in words, as a password does while it is shown.
  const words = [field.name, field.id, labelOf(field), field.getAttribute("placeholder") ?? ""];
  return (
    field.type === "password" ||
    SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "") ||
    // "Pay by credit card" is a choice, and holds nothing.
    (!isToggle(field) && words.some(namesSecret))
  );
}

export const isToggle = (field: Field): field is HTMLInputElement & { type: "checkbox" | "radio" } =>
  field.type === "checkbox" || field.type === "radio";

export function whyNotFillable(field: Field) {
  if (holdsSecret(field)) return "is for a password, a code or a card, which only the visitor may enter";
  if (field.type === "file") return "takes a file, which only the visitor can choose";
  if (field.matches(":disabled, [readonly]")) return "is disabled or read-only";
}

// Form fields, and which of them no caller may fill.

import { labelOf, visibleElements } from "./elements";

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const FIELD = "textarea, select, input:not([type=submit], [type=button], [type=reset], [type=image])";
const SECRET_AUTOCOMPLETE = /\b(cc-|current-password|new-password|one-time-code)/i;
/** For fields that say what they hold only in their name or label, as a password does while it is shown. */
const SECRET_WORDS =
  /pass ?(word|code|phrase|wd|wort)|card ?(num|no\b|holder|code|exp)|(credit|debit) ?card|security code|\b(pass|pwd|pin|otp|cc|ccnum\w*|cvv|cvc|csc|iban|expiry)\b/i;

export const visibleFields = () => visibleElements().filter((element): element is Field => element.matches(FIELD));

export function holdsSecret(field: Field) {
  const words = [field.name, field.id, labelOf(field), field.getAttribute("placeholder")]
    .join(" ")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\d_-]/g, " ");
  return (
    field.type === "password" ||
    SECRET_AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "") ||
    // "Pay by credit card" is a choice, and holds nothing.
    (!isToggle(field) && SECRET_WORDS.test(words))
  );
}

export const isToggle = (field: Field): field is HTMLInputElement & { type: "checkbox" | "radio" } =>
  field.type === "checkbox" || field.type === "radio";

export function whyNotFillable(field: Field) {
  if (holdsSecret(field)) return "is for a password, a code or a card, which only the visitor may enter";
  if (field.type === "file") return "takes a file, which only the visitor can choose";
  if (field.matches(":disabled, [readonly]")) return "is disabled or read-only";
}

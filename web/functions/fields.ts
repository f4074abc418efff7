// Form fields, and which of them no caller may fill.

import { labelOf, visibleElements } from "./elements";
import { namesSecret } from "./secret-words";

export type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const FIELD = "textarea, select, input:not([type=submit], [type=button], [type=reset], [type=image])";
const SECRET_AUTOCOMPLETE = /\b(cc-|current-password|new-password|one-time-code)/i;
/** Not `name` or `tel`, which card forms borrow. */
const HARMLESS_AUTOCOMPLETE =
  /(^|\s)(postal-code|street-address|address-\w+|country(-name)?|email|username|organization(-title)?|url|bday(-\w+)?)$/i;
/** "Pay by credit card" is a choice, and holds nothing. A card's expiry has no day. */
const HARMLESS_TYPE = /^(checkbox|radio|email|url|color|range|date|datetime-local|time|week)$/;

export const visibleFields = () => visibleElements().filter((element): element is Field => element.matches(FIELD));

/** What a field is counts for more than what it is called: in India, a "PIN code" is a postal code. */
function holdsSecret(field: Field) {
  const autocomplete = field.getAttribute("autocomplete") ?? "";
  const isMasked = /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
  if (field.type === "password" || isMasked || SECRET_AUTOCOMPLETE.test(autocomplete)) return true;
  if (HARMLESS_TYPE.test(field.type) || HARMLESS_AUTOCOMPLETE.test(autocomplete)) return false;
  // For fields that say what they hold only in words, as a password does while it is shown.
  return [field.name, field.id, labelOf(field), field.getAttribute("placeholder") ?? ""].some(namesSecret);
}

export const isToggle = (field: Field): field is HTMLInputElement & { type: "checkbox" | "radio" } =>
  field.type === "checkbox" || field.type === "radio";

export function whyNotFillable(field: Field) {
  if (holdsSecret(field)) return "is for a password, a code or a card, which only the visitor may enter";
  if (field.type === "file") return "takes a file, which only the visitor can choose";
  if (field.matches(":disabled, [readonly]")) return "is disabled or read-only";
}

// Fields for passwords, one-time codes and cards. No caller may fill one, or learn what is chosen in it.

import { namesSecret } from "../secret-words";
import { nameOf } from "./names";
import { closest, isTag } from "./tree";

const SECRET_AUTOCOMPLETE = /\b(cc-|current-password|new-password|one-time-code)/i;
/** Not `name` or `tel`, which card forms borrow. */
const HARMLESS_AUTOCOMPLETE =
  /(^|\s)(postal-code|street-address|address-\w+|country(-name)?|email|username|organization(-title)?|url|bday(-\w+)?)$/i;
/** "Pay by credit card" is a choice, and holds nothing. A card's expiry has no day. */
const HARMLESS_TYPE = /^(checkbox|radio|switch|email|url|color|range|date|datetime-local|time|week)$/;
const EXPIRY = /(^|[^a-z])exp(ir[a-z]+)?[^a-z]*(month|year|mm|yy)/i;
/** What the halves of an expiry date are called when only their group says what they are. */
const MONTH_OR_YEAR =
  /^(mm|yy(yy)?|month|year|monat|jahr|mes|año|mois|année|mês|ano|месяц|год|月|年|الشهر|السنة|)\W*$/i;

/** What a field is counts for more than what it is called: in India, a "PIN code" is a postal code. */
export function holdsSecret(field: Element) {
  const attribute = (name: string) => field.getAttribute(name) ?? "";
  const type = isTag(field, "input") ? field.type : attribute("role");
  const isMasked = /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
  if (type === "password" || isMasked || SECRET_AUTOCOMPLETE.test(attribute("autocomplete"))) return true;
  if (HARMLESS_TYPE.test(type) || HARMLESS_AUTOCOMPLETE.test(attribute("autocomplete"))) return false;
  // For fields that say what they hold only in words, as a password does while it is shown.
  const name = nameOf(field);
  const group = MONTH_OR_YEAR.test(name) && closest(field, "fieldset, [role=group]");
  const words = [name, ...["name", "id", "placeholder"].map(attribute), group ? nameOf(group) : ""];
  return words.some((text) => text && (namesSecret(text) || EXPIRY.test(text)));
}

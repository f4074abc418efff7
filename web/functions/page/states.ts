// What an entry says of a control besides its role and name. Of a field it says only whether it is filled.

import type { Entry } from "../../shared/outline";
import { nameOf, wordingOf } from "./names";
import { drawnChoiceOf } from "./overlays";
import { startsPrivate } from "./regions";
import { holdsSecret } from "./secrets";
import { sightOf } from "./sight";
import { openerOf } from "./survey";
import { closest, isTag, namedBy, rootOf } from "./tree";
import { typedIn } from "./typed";

type Details = Pick<Entry, "value" | "states" | "problem" | "options">;

const LISTED_OPTIONS = 20;
const TOLD_TYPE = /^(date|time|datetime-local|month|week|color|file)$/;

const ARIA_STATES = new Map(
  Object.entries<Record<string, string>>({
    "aria-expanded": { true: "expanded", false: "collapsed" },
    "aria-checked": { true: "checked", mixed: "mixed" },
    "aria-pressed": { true: "pressed", mixed: "mixed" },
    "aria-selected": { true: "selected" },
    "aria-sort": { ascending: "ascending", descending: "descending" },
    "aria-current": Object.fromEntries("true page step location date time".split(" ").map((is) => [is, "current"])),
    "aria-readonly": { true: "readonly" },
    "aria-required": { true: "required" },
    "aria-invalid": { true: "invalid" },
  }),
);

/** The browser's own messages quote the value, or give its length. */
const PROBLEMS: [keyof ValidityState, string][] = [
  ["valueMissing", "This is required"],
  ["tooShort", "Too short"],
  ["tooLong", "Too long"],
  ["rangeUnderflow", "Too low or too early"],
  ["rangeOverflow", "Too high or too late"],
  ["stepMismatch", "Not one of the allowed steps"],
];

export const isDisabled = (element: Element) =>
  element.matches(":disabled") || Boolean(closest(element, "[aria-disabled=true]"));

function isFilled(field: Element) {
  if (field.localName === "input" || field.localName === "textarea") return typedIn(field) !== "";
  // An empty part of a date shows its placeholder.
  if (field.getAttribute("role") === "spinbutton") return field.hasAttribute("aria-valuenow");
  return typedIn(field).trim() !== "";
}

/** A required field is not wrong before the visitor has come to it. */
function breaksConstraint(field: Element) {
  const { validity, willValidate } = field as HTMLInputElement;
  if (!willValidate || validity.valid) return false;
  return !validity.valueMissing || (CSS.supports("selector(:user-invalid)") && field.matches(":user-invalid"));
}

function problemOf(field: Element) {
  const messages = ["aria-errormessage", "aria-describedby"].map((name) => namedBy(field, name));
  const [error, description] = messages.map((list) =>
    list
      .map((message) => wordingOf(message))
      .join(" ")
      .trim(),
  );
  if (error || description || !breaksConstraint(field)) return error || description || undefined;
  const { validity, validationMessage } = field as HTMLInputElement;
  if (validity.customError) return validationMessage;
  return PROBLEMS.find(([flag]) => validity[flag])?.[1] ?? "Not in the form that is asked for";
}

/** Not by its sight, which would ask the browser for much that does not apply to an option. */
const isPublic = (option: Element) => !startsPrivate(option) && !startsPrivate(option.parentElement ?? option);

export const optionsOf = (select: HTMLSelectElement) =>
  [...select.options].filter((option) => !option.hidden && option.style.display !== "none" && isPublic(option));

function describeSelect(select: HTMLSelectElement, details: Details) {
  const options = optionsOf(select);
  const chosen = [...select.selectedOptions].filter(isPublic);
  const labels = options.filter((option) => !option.matches(":disabled")).map(({ label }) => label);
  details.value = chosen.map(({ label }) => label).join(", ");
  details.options = labels.length > LISTED_OPTIONS ? [...labels.slice(0, LISTED_OPTIONS), "…"] : labels;
}

/** The focus is on it, or on a control that points at it. */
function isActive(element: Element) {
  const focused = rootOf(element).activeElement;
  return focused === element || (element.id !== "" && focused?.getAttribute("aria-activedescendant") === element.id);
}

/** Which option is chosen would give a card's expiry away. */
function isSecretOption(option: Element) {
  const list = closest(option, "[role=listbox]");
  return list !== undefined && [list, openerOf(list)].some((part) => part && holdsSecret(part));
}

function shownValue(element: Element, role: string, name: string) {
  if (role === "slider" || role === "progressbar") {
    const now = element.getAttribute("aria-valuenow") ?? String((element as HTMLInputElement).value ?? "");
    return /^-?[\d.]+$/.test(now) ? now : undefined;
  }
  const mayShowMore = role === "combobox" || sightOf(element).attributes.some((name) => name.startsWith("aria-label"));
  if (!mayShowMore || (role !== "combobox" && role !== "button" && role !== "link")) return;
  const shown = wordingOf(element);
  const isNew = role === "combobox" ? shown !== name : !name.toLowerCase().includes(shown.toLowerCase());
  return isNew && /[\p{L}\p{N}]/u.test(shown) ? shown : undefined;
}

export function detailsOf(element: Element, role: string, name = nameOf(element)): Details {
  const states = new Set<string | false | undefined>();
  const { tag, attributes, typedInto: isField, ariaDisabled } = sightOf(element);
  for (const attribute of attributes) {
    states.add(ARIA_STATES.get(attribute)?.[element.getAttribute(attribute) ?? ""]);
  }
  const details: Details = { states: [] };
  const choice = drawnChoiceOf(element);
  if (isTag(element, "select")) describeSelect(element, details);
  else if (!isField) details.value = shownValue(element, role, name);
  else if (choice) details.value = wordingOf(choice);

  if (isTag(element, "input")) {
    states.add(element.indeterminate ? "mixed" : element.checked && "checked");
    states.add(TOLD_TYPE.test(element.type) && element.type);
    states.add(element.type === "file" && element.value !== "" && "filled");
  } else if (tag === "summary") {
    states.add(element.parentElement?.hasAttribute("open") ? "expanded" : "collapsed");
  } else if (role === "option" || role.startsWith("menuitem")) {
    if (role === "option" && isSecretOption(element)) states.clear();
    else states.add(isActive(element) && "active");
  }
  if (isField) states.add(isFilled(element) && "filled").add(element.hasAttribute("readonly") && "readonly");
  const isChoice = role === "combobox" || tag === "select" || element.getAttribute("aria-haspopup") === "listbox";
  if ((isField || isChoice) && holdsSecret(element)) {
    states.add("secret").add(Boolean(details.value) && "filled");
    details.value = undefined;
  }
  states
    .add(attributes.includes("required") && "required")
    .add((ariaDisabled || element.matches(":disabled")) && "disabled");

  const isInvalid = states.delete("invalid") || (tag !== "button" && tag !== "a" && breaksConstraint(element));
  details.states = [...states, isInvalid && "invalid"].filter((state) => typeof state === "string");
  if (isInvalid) details.problem = problemOf(element);
  return details;
}

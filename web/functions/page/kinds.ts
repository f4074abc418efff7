// Decides what an element is in an outline, and what it is called there.

import { GROUP_ROLES } from "../../shared/outline";
import { hasHandler, startsPointer } from "./handlers";
import { nameOf, wordingOf } from "./names";
import { CONTROL, CONTROL_ROLES } from "./roles";
import { scrollStates } from "./scrolling";
import { isTextShown, type Sight, sightOf } from "./sight";
import { controlOf, openerOf } from "./survey";
import { childrenOf, closest, isElement, isText, rootOf } from "./tree";

/** These are worth their two lines only if they have a name. */
const GROUP_IF_NAMED = new Set(["form", "group", "radiogroup", "region"]);
const TABLE_PARTS = new Set(["row", "cell", "gridcell", "columnheader", "rowheader"]);
const NEVER_CLICKABLE = new Set(["html", "body", "main", "form", "iframe", "dialog", "slot"]);
const TYPED_INTO =
  "input:not([type=checkbox], [type=radio]), textarea, select, [role=combobox], [role=spinbutton], dialog, [role=dialog]";
/** Something larger that has no name is a backdrop, or waits for presses on what it holds. */
const ICON_PX = 160;

const holds = (element: Element, selector: string) =>
  Boolean(element.querySelector(selector) ?? element.shadowRoot?.querySelector(selector));

function hasWordsOutsideControls(sight: Sight): boolean {
  return childrenOf(sight.element).some((child) => {
    if (isText(child)) return /[\p{L}\p{N}]/u.test(child.data) && isTextShown(child, sight);
    return isElement(child) && !child.matches(`${CONTROL}, label`) && hasWordsOutsideControls(sightOf(child, sight));
  });
}

/** A caption passes a press on to the control that it names. */
function isCaption(element: Element) {
  if (element.localName === "label") return controlOf(element) !== undefined;
  return element.id !== "" && rootOf(element).querySelector(`[aria-labelledby~="${CSS.escape(element.id)}"]`) !== null;
}

function isClickable(sight: Sight) {
  const { element, tag, role, attributes } = sight;
  const isTablePart = TABLE_PARTS.has(role);
  const looksIt =
    startsPointer(sight) || (isTablePart && attributes.some((name) => /^aria-(selected|sort)$/.test(name)));
  const isTabStop = attributes.includes("tabindex") && element.getAttribute("tabindex") === "0";
  if (!looksIt && !isTabStop && !hasHandler(sight)) return false;
  if (NEVER_CLICKABLE.has(tag) || (tag === "label" && isCaption(element))) return false;
  if (!looksIt) {
    const onlyTakesFocus = (role === "tabpanel" || isTablePart || sight.scrolls) && element.hasAttribute("tabindex");
    if (onlyTakesFocus || /move|grab|resize/.test(sight.style.cursor) || isCaption(element)) return false;
  }
  const { width, height } = element.getBoundingClientRect();
  // Libraries wrap their controls in elements that pass a press on. A card or a row has words of its own.
  if (holds(element, CONTROL)) {
    return (looksIt || height < ICON_PX) && !holds(element, TYPED_INTO) && hasWordsOutsideControls(sight);
  }
  return looksIt || (width < ICON_PX && height < ICON_PX) || nameOf(element) !== "";
}

export type Kind = { is: "control" | "group"; role: string; states?: string[] };

/** Inside a control, or its label, only another real control counts. */
export function kindOf(sight: Sight, inControl = false): Kind | undefined {
  const { element, tag, role } = sight;
  if (CONTROL_ROLES.has(role) || (role && /^(button|select|input|a)$/.test(tag))) {
    return { is: "control", role };
  }
  if (inControl) return;
  const states = scrollStates(sight);
  if (GROUP_ROLES.has(role)) {
    const isWorthIt = states.length > 0 || !GROUP_IF_NAMED.has(role) || nameOf(element) !== "";
    if (isWorthIt) return { is: "group", role, states };
  } else if (states.length > 0) return { is: "group", role: "region", states };
  if (!isClickable(sight)) return;
  return { is: "control", role: TABLE_PARTS.has(role) && role !== "cell" ? role : "clickable" };
}

/** A date field's button may be called "Choose date, selected date is Jan 5, 2027". */
function withoutDate(button: Element, name: string) {
  const field = /\d/.test(name) && closest(button, "[role=group]")?.querySelector("[role=spinbutton]");
  return field ? name.replace(/([,،、]|\d).*/, "").trim() : name;
}

function firstWordsOf(row: Element) {
  const cells = childrenOf(row).filter(isElement);
  return cells.map((cell) => wordingOf(cell)).find(Boolean) ?? "";
}

/** The name that goes with a role from `kindOf`. */
export function nameAs(element: Element, role: string) {
  if (role === "row") return firstWordsOf(element);
  if (role === "listbox" || role === "menu") return nameOf(element) || nameOf(openerOf(element) ?? element);
  if (role === "region") return element.matches("[aria-label], [aria-labelledby]") ? nameOf(element) : "";
  if (role === "clickable" && !element.hasAttribute("aria-label")) return wordingOf(element) || nameOf(element);
  return role === "button" ? withoutDate(element, nameOf(element)) : nameOf(element);
}

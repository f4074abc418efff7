// When the visitor is asked before a press. A page can hold strangers' text, and a model may obey it, so every caller
// but a member is asked unless the markup shows that the press commits nothing. In a confirm region, all are asked.

import { actionableItems } from "../page/items";
import { isSafe, mustConfirm } from "../page/regions";
import { contains } from "../page/tree";
import type { Context } from "../ready-made";
import {
  controlOf,
  DROPDOWN,
  dropdownOf,
  formOf,
  isExpanded,
  isSubmitButton,
  roles,
  SWITCH,
  submitButtonsOf,
  TEXT_FIELD,
} from "./controls";
import type { Key } from "./keyboard";
import { isPlainLink, isScriptedRequest, staysOnPage } from "./links";
import { touchedByKey, touchedByPress } from "./touched";
import { hasBox } from "./tree";

const CHOICE = `select, input[type=checkbox], input[type=radio], ${roles("checkbox radio radiogroup option listbox")}`;
const STEPPED = `input[type=range], input[type=number], ${roles("slider spinbutton")}`;
const REVEALS = "[role~=tab], [aria-expanded], details > summary";
/** Arrows only move the focus, the caret or the view here. */
const BROWSED = `body, dialog, a[href], ${REVEALS}, ${TEXT_FIELD}, ${roles("dialog menu menubar menuitem tablist")}`;

type Asker = Pick<Context, "caller" | "mustAsk">;

function asks({ caller, mustAsk }: Asker, touched: Element[], isExempt: (element: Element) => boolean) {
  if (mustAsk || touched.some(mustConfirm)) return true;
  return caller !== "member" && !touched.every((element) => isSafe(element) || isExempt(element));
}

/** These act at once, whatever role they are given. */
const commits = (element: Element) =>
  isSubmitButton(element) || element.matches(`[type=reset], ${SWITCH}`) || isScriptedRequest(element);

/** Whether a choice made here waits for a form's own button. */
function waitsForSubmit(element: Element, dropdown = dropdownOf(element)) {
  const form = formOf(dropdown ?? element);
  return !commits(element) && Boolean(form && submitButtonsOf(form).some(hasBox));
}

/** A button inside a popover that closes it is often the one that confirms. */
function opensPopover(element: Element) {
  const { popoverTargetElement: popover, popoverTargetAction: action } = element as HTMLButtonElement;
  return Boolean(popover && action !== "hide" && !contains(popover, element));
}

function isHarmless(element: Element, dropdown?: Element): boolean {
  if (commits(element)) return false;
  if (element.matches("[href]")) {
    if (isPlainLink(element)) return true;
    if (!staysOnPage(element)) return false;
    // It leads nowhere, so it is what its role says, or that of the tab or option that it fills.
    const { parentElement: parent } = element;
    if (!element.matches("[role]:not([role=presentation], [role=none])") && parent?.matches(roles("tab option"))) {
      return !parent.matches("[href]") && isHarmless(parent, dropdown);
    }
  }
  // A label does nothing itself. Its field is among the touched.
  if (controlOf(element)) return true;
  if (element.matches(CHOICE)) return waitsForSubmit(element, dropdown);
  return element.matches("[popovertarget]") ? opensPopover(element) : element.matches(REVEALS);
}

/** `dropdown` is for an option that is known to be its, though the markup may not say so. */
export const asksToPress = (asker: Asker, element: Element, dropdown?: Element) =>
  asks(asker, touchedByPress(element), (part) => isHarmless(part, dropdown));

export function asksForKey(asker: Asker, element: Element, key: Key) {
  return asks(asker, touchedByKey(element, key), (part) => {
    if (key === "Escape") return true;
    // In an open list, Tab may choose the option that it leaves.
    const inList = part.matches(roles("option listbox")) || (part.matches(DROPDOWN) && isExpanded(part));
    if (key === "Tab") return !inList || waitsForSubmit(part);
    if (key === "Enter") return !part.matches(`input, select, ${TEXT_FIELD}, ${DROPDOWN}`) && isHarmless(part);
    if (part.matches(`${CHOICE}, ${DROPDOWN}, ${STEPPED}, ${SWITCH}`)) return waitsForSubmit(part);
    return part.matches(BROWSED);
  });
}

/** `how` is what setting the field takes. Typing presses nothing, unless the markup says that it sends. */
export function asksToFill(asker: Asker & Pick<Context, "hasGrant">, field: Element, how: "typing" | "choosing") {
  // A script or a flow that has not read the page names a plain field of its author's choosing.
  const isOwnIdea =
    !asker.hasGrant &&
    asker.caller !== "ai" &&
    field.matches(`:is(input, select, textarea):not(${DROPDOWN}, ${SWITCH})`);
  if (how === "typing") return asks(asker, [field], () => isOwnIdea || !isScriptedRequest(field));
  // Of what is inside a list or a dropdown, only the option is pressed, and that is judged once it is known.
  const touched = touchedByPress(field).filter((part) => part === field || !contains(field, part));
  const isExempt = (part: Element) =>
    part === field && !field.matches("[href]") ? waitsForSubmit(field) : isHarmless(part);
  return asks(asker, touched, (part) => isOwnIdea || isExempt(part));
}

export function asksToGo({ caller, mustAsk }: Asker, { pathname, search, hash }: URL) {
  const links = actionableItems()
    .map(({ element }) => element as HTMLAnchorElement)
    .filter((link) => link.matches("a[href]") && link.origin === location.origin && link.pathname === pathname);
  if (mustAsk || links.some(mustConfirm)) return true;
  return (
    caller === "ai" && (search !== "" || !links.some((link) => isPlainLink(link) && [link.hash, ""].includes(hash)))
  );
}

// The focus, which the page shares with the chat. An action borrows it from a visitor who is typing, and gives it back.

import { holdsSecret } from "../page/secrets";
import { EDITABLE } from "../page/survey";
import { closest, documentIn } from "../page/tree";
import { DROPDOWN, isExpanded, roles, TEXT_INPUT } from "./controls";
import { floatingBeside } from "./reach";
import { descendants, hasBox, isWidget, pathOf, widget, windowOf } from "./tree";

export const FOCUSABLE = `a[href], area[href], button, input, select, textarea, details > summary, [tabindex], ${EDITABLE}`;
const DIALOG = `dialog[open], ${roles("dialog alertdialog")}`;

/** Where the focus last was on the page. */
let last: Element | undefined;
/** The chat's input, while the focus is owed to it. */
let owedTo: HTMLElement | undefined;
/** What the page believes to have the focus. */
let announced: Element | undefined;
let isActing = false;

/** Through shadow roots and frames, the chat's included. */
export function focused() {
  let element = document.activeElement ?? undefined;
  for (;;) {
    const inner = element && (element.shadowRoot ?? documentIn(element))?.activeElement;
    if (!inner) return element;
    element = inner;
  }
}

const isOutsideChat = (element?: Element): element is Element =>
  Boolean(element && element !== element.ownerDocument.body && !pathOf(element).some(isWidget));

function remember() {
  const element = focused();
  if (isOutsideChat(element)) last = element;
}

/** Where a key goes that names no element. Never the chat: while that has the focus, where the focus last was. */
export function pageFocus() {
  remember();
  if (last?.isConnected && hasBox(last)) return last;
  return descendants().findLast((element) => element.matches(DIALOG) && hasBox(element)) ?? document.body;
}

function tell(element: Element | undefined, types: [string, string], other?: Element) {
  if (!isOutsideChat(element)) return;
  const init = { composed: true, relatedTarget: isOutsideChat(other) ? other : null };
  for (const type of types) {
    element.dispatchEvent(new (windowOf(element).FocusEvent)(type, { ...init, bubbles: type === types[1] }));
  }
}

/** A window in the background moves its focus without a word, and many controls open only when they hear of it. */
export function announceFocus() {
  const [from, to] = [announced, focused()];
  announced = to;
  remember();
  if (from === to || document.hasFocus()) return;
  tell(from, ["blur", "focusout"], to);
  tell(to, ["focus", "focusin"], from);
}

export function announcingFocus<T>(step: () => T) {
  const result = step();
  announceFocus();
  return result;
}

export function focus(element: Element) {
  announcingFocus(() => (element as HTMLElement).focus({ preventScroll: true }));
  return focused() === element;
}

export function blur() {
  const element = focused();
  if (isOutsideChat(element)) announcingFocus(() => (element as HTMLElement).blur());
}

/** What a press does: the focus goes to the nearest thing that takes it, or to nothing. */
export function focusAround(hit: Element) {
  const takers = pathOf(hit).filter((part) => part.matches(FOCUSABLE) || part.shadowRoot?.delegatesFocus);
  const before = focused();
  if (takers.some((part) => focus(part) || focused() !== before)) return;
  blur();
  last = undefined;
}

/** Whether something is open that would close if this element lost the focus. */
function holdsPopup(element: Element) {
  if (holdsSecret(element)) return false;
  if (closest(element, roles("menu listbox"))) return true;
  if (element.matches(`${DROPDOWN}, [aria-haspopup]`) && isExpanded(element)) return true;
  return element.matches(TEXT_INPUT) && Boolean(floatingBeside(element));
}

function giveBack() {
  remember();
  owedTo?.focus({ preventScroll: true });
  owedTo = undefined;
}

/** The visitor may type on without looking, and their Space or Enter must not press what has the focus now. */
function onKey(event: KeyboardEvent) {
  if (!event.isTrusted || !owedTo || /^(Shift|Control|Alt|Meta)$/.test(event.key)) return;
  if (!isActing && /^(Arrow|Tab|Escape)/.test(event.key)) {
    owedTo = undefined;
    return;
  }
  event.stopImmediatePropagation();
  if (event.key === "Enter") event.preventDefault();
  giveBack();
}

function onPress({ isTrusted }: Event) {
  if (!isTrusted) return;
  owedTo = last = undefined;
}

function onFocus({ isTrusted }: Event) {
  if (isTrusted) announced = focused();
  remember();
}

function listenIn(view: Window) {
  view.addEventListener("keydown", onKey, true);
  view.addEventListener("pointerdown", onPress, true);
  view.addEventListener("focusin", onFocus, true);
}
listenIn(window);

/** Returns what ends the loan. While a menu needs the focus, it goes back only with the visitor's next key. */
export function borrowFocus(target: Element) {
  listenIn(windowOf(target));
  // The target was told that it lost the focus when its window did.
  announced = focused() === target && !document.hasFocus() ? undefined : focused();
  const typingIn = widget()?.shadowRoot?.activeElement;
  if (typingIn?.matches("textarea")) owedTo = typingIn as HTMLElement;
  isActing = true;
  return () => {
    isActing = false;
    // On a phone, the chat has closed.
    if (owedTo && !hasBox(owedTo)) owedTo = undefined;
    const element = focused();
    if (isOutsideChat(element) && holdsPopup(element)) listenIn(windowOf(element));
    else giveBack();
  };
}

// What the browser does for a real key, and not for one that a script sends.

import { isPrivate, mustConfirm } from "../page/regions";
import { isDisabled } from "../page/states";
import { EDITABLE } from "../page/survey";
import { closest } from "../page/tree";
import { formOf, TEXT_FIELD, TEXT_INPUT } from "./controls";
import { FOCUSABLE, focus, focused } from "./focus";
import { announceChoice, type Key, setValue } from "./keyboard";
import { lightPopovers } from "./pointer";
import { defaultButtonOf } from "./touched";
import { descendants, hasBox, scrollerOf, styleOf, windowOf } from "./tree";

const ACTIVATED =
  "a[href], area[href], button, summary, input:is([type=submit], [type=image], [type=button], [type=reset])";
const LINE_PX = 40;

const isAvailable = (element: Element) => hasBox(element) && !isPrivate(element) && !element.matches(":disabled");

const topModal = (target: Element) =>
  (closest(target, "dialog:modal") ?? descendants().findLast((element) => element.matches("dialog:modal"))) as
    | HTMLDialogElement
    | undefined;

function radiosWith(radio: HTMLInputElement) {
  const all = (radio.getRootNode() as Document).querySelectorAll<HTMLInputElement>("input[type=radio]");
  return radio.name ? [...all].filter(({ name, form }) => name === radio.name && form === radio.form) : [radio];
}

function tabIndexOf(element: Element) {
  return element.matches(`${EDITABLE}:not([tabindex])`) ? 0 : (element as HTMLElement).tabIndex;
}

/** It goes round, since the browser's own controls are out of reach. */
function tab(from: Element) {
  const all = descendants(topModal(from));
  const at = all.indexOf(from) + 1;
  const rank = (element: Element) => Math.max(tabIndexOf(element), 0) || Number.MAX_SAFE_INTEGER;
  const isBehind = (element: Element) => at > 0 && (rank(element) - rank(from) || all.indexOf(element) - at + 0.5) < 0;
  const stops = all.filter(
    (element) => element.matches(FOCUSABLE) && !element.matches("iframe") && tabIndexOf(element) >= 0,
  );
  stops.sort((a, b) => rank(a) - rank(b));
  const isSkippedRadio = (radio: HTMLInputElement) =>
    radio.type === "radio" && !radio.checked && radiosWith(radio).some((other) => other.checked || other === from);
  for (const stop of [...stops.filter((stop) => !isBehind(stop)), ...stops.filter(isBehind)]) {
    if (!isAvailable(stop) || isSkippedRadio(stop as HTMLInputElement)) continue;
    const before = focused();
    // A trap's guard passes the focus on at once.
    if (focus(stop) || focused() !== before) return;
  }
}

function enter(target: Element) {
  if (target.matches(ACTIVATED)) return (target as HTMLElement).click();
  if (target.matches(`textarea, ${EDITABLE}`)) {
    // The command goes to whatever has the focus.
    if (focused() === target)
      target.ownerDocument.execCommand(target.matches("textarea") ? "insertLineBreak" : "insertParagraph");
    return;
  }
  const form = target.matches("input") && (target as HTMLInputElement).form;
  if (!form) return;
  const button = defaultButtonOf(target);
  if (button) return button.click();
  const texts = descendants().filter(
    (field) => field.matches(`${TEXT_INPUT}:not([type=hidden])`) && formOf(field) === form,
  );
  // A field named `requestSubmit` would hide the form's own.
  if (texts.length === 1) windowOf(form).HTMLFormElement.prototype.requestSubmit.call(form);
}

function cancel(target: Element) {
  const modal = topModal(target);
  const popover = lightPopovers().at(-1);
  if (popover) return popover.hidePopover();
  if (!modal || modal.getAttribute("closedby") === "none" || isPrivate(modal)) return;
  if (modal.dispatchEvent(new (windowOf(modal).Event)("cancel", { cancelable: true }))) modal.close();
}

function stepRadio(radio: HTMLInputElement, step: number) {
  const radios = radiosWith(radio).filter(
    (other) => isAvailable(other) && !isDisabled(other) && (!mustConfirm(other) || mustConfirm(radio)),
  );
  const next = radios.at((radios.indexOf(radio) + step) % radios.length);
  if (!next || next === radio) return;
  focus(next);
  next.click();
}

function stepSelect(select: HTMLSelectElement, step: number) {
  const options = [...select.options].filter((option) => !option.matches(":disabled, [hidden]"));
  const at = select.selectedIndex;
  const next = step > 0 ? options.find(({ index }) => index > at) : options.findLast(({ index }) => index < at);
  if (!next) return;
  select.selectedIndex = next.index;
  announceChoice(select);
}

function stepNumber(field: HTMLInputElement, step: number) {
  const copy = field.cloneNode() as HTMLInputElement;
  if (copy.step === "any") copy.step = "1";
  copy.stepUp(step);
  if (field.readOnly || copy.value === field.value) return;
  setValue(field, copy.value);
  announceChoice(field);
}

function arrow(target: Element, key: Key) {
  const down = Number(key === "ArrowDown") - Number(key === "ArrowUp");
  const right = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
  const onward = styleOf(target).direction === "rtl" ? -right : right;
  const field = target as HTMLInputElement;
  if (target.matches("input[type=radio]")) stepRadio(field, down + onward);
  else if (target.matches("select")) stepSelect(target as HTMLSelectElement, down + onward);
  else if (target.matches("input[type=range]")) stepNumber(field, onward - down);
  else if (target.matches("input[type=number]") && down) stepNumber(field, -down);
  else if (!target.matches(TEXT_FIELD))
    scrollerOf(target).scrollBy({ top: down * LINE_PX, left: right * LINE_PX, behavior: "instant" });
}

export function defaultAction(target: Element, key: Key) {
  if (key === "Tab") tab(target);
  else if (key === "Enter") enter(target);
  else if (key === "Escape") cancel(target);
  else arrow(target, key);
}

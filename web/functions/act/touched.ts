// All that one press or key may set off, beside the element that the caller named.

import { namedBy } from "../page/tree";
import { CONTROL, controlOf, dropdownOf, formOf, PRESSABLE, submitButtonsOf } from "./controls";
import type { Key } from "./keyboard";
import { descendants, pathOf } from "./tree";

/** What a click on the element bubbles to, and what a label among those passes it on to. */
export function reachedByClick(element: Element) {
  const around = pathOf(element).filter((part) => part === element || part.matches(PRESSABLE));
  return around.flatMap((part) => [part, controlOf(part) ?? []].flat());
}

/** The pointer may also land on a control inside the element. An option sets its dropdown. */
export function touchedByPress(element: Element) {
  const inside = descendants(element).filter((part) => part.matches(CONTROL));
  const forwarded = inside.flatMap((part) => controlOf(part) ?? []);
  return [...new Set([...reachedByClick(element), ...inside, ...forwarded, dropdownOf(element) ?? element])];
}

/** The button that Enter in this field presses. */
export function defaultButtonOf(field: Element) {
  const form = field.matches("input:not([type=submit], [type=image], [type=button], [type=reset])") && formOf(field);
  return form ? submitButtonsOf(form)[0] : undefined;
}

/** In a list or menu that keeps the focus itself, the item that the arrows have reached. */
export const activeIn = (element: Element) => namedBy(element, "aria-activedescendant")[0] ?? element;

export function touchedByKey(element: Element, key: Key) {
  const touched = [element, dropdownOf(element) ?? element];
  if (key === "Enter") {
    touched.push(...[element, activeIn(element)].flatMap(reachedByClick), defaultButtonOf(element) ?? element);
  } else if (key === "Tab") touched.push(activeIn(element));
  return [...new Set(touched)];
}

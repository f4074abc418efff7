// All that one press or key may set off, beside the element that the caller named.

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

export function touchedByKey(element: Element, key: Key) {
  const dropdown = dropdownOf(element) ?? element;
  if (key !== "Enter") return [...new Set([element, dropdown])];
  return [...new Set([...reachedByClick(element), dropdown, defaultButtonOf(element) ?? element])];
}

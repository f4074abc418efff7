// What kind of control an element is, and which others belong to it.

import { EDITABLE } from "../page/survey";
import { closest, namedBy } from "../page/tree";
import { descendants, pathOf } from "./tree";

export const roles = (names: string) => names.replace(/\S+/g, "[role~=$&]").replaceAll(" ", ",");

/** What takes a click for itself, also one on something inside it. */
export const PRESSABLE = `a[href], area[href], button, label, summary, [onclick], ${roles("button link switch checkbox radio menuitem menuitemcheckbox menuitemradio")}`;
export const CONTROL = `${PRESSABLE}, input, select, textarea, iframe, ${roles("option tab treeitem combobox slider")}`;
export const TEXT_INPUT =
  "input:not([type=submit], [type=button], [type=reset], [type=image], [type=checkbox], [type=radio], [type=range], [type=color], [type=file])";
export const TEXT_FIELD = `${TEXT_INPUT}, textarea, ${EDITABLE}`;
export const DROPDOWN =
  "[role~=combobox], [aria-haspopup=listbox], input[aria-autocomplete=list], input[aria-autocomplete=both]";
export const SWITCH = "[role~=switch], input[switch]";

export const labelsOf = (element: Element): Element[] => [...((element as Partial<HTMLInputElement>).labels ?? [])];

/** The field that a label passes its clicks on to. */
export const controlOf = (element: Element) => (element as Partial<HTMLLabelElement>).control ?? undefined;

export const formOf = (element: Element) =>
  (element as Partial<HTMLInputElement>).form ?? (closest(element, "form") as HTMLFormElement | undefined);

export function isSubmitButton(element: Element) {
  const { type, form } = element as HTMLInputElement;
  return Boolean(form) && (type === "submit" || type === "image");
}

/** The first is the one that Enter in a field presses. A form's `elements` would leave out images. */
export const submitButtonsOf = (form: HTMLFormElement) =>
  [...(form.getRootNode() as Document).querySelectorAll<HTMLButtonElement>("button, input")].filter(
    (button) => button.form === form && isSubmitButton(button),
  );

export const isExpanded = (element: Element) => element.getAttribute("aria-expanded") === "true";

export const popupsOf = (dropdown: Element) => [
  ...namedBy(dropdown, "aria-controls"),
  ...namedBy(dropdown, "aria-owns"),
];

/** The dropdown that an option or a list belongs to. Libraries draw these far from it, at the end of the body. */
export function dropdownOf(option: Element) {
  if (!closest(option, roles("option listbox"))) return;
  const around = pathOf(option);
  return descendants(option.ownerDocument.documentElement).find(
    (element) => element.matches(DROPDOWN) && popupsOf(element).some((popup) => around.includes(popup)),
  );
}

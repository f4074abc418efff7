// Libraries draw what a field holds beside the real input, and lay one over the other: the boxes of a one-time code,
// an editor's coloured text, the option that is chosen in a combobox.

import { forTheMoment } from "./moment";
import { survey } from "./survey";
import { isTag } from "./tree";

/** A drawing has few siblings. Among many, it is the fields that are side by side. */
const MOST_SIBLINGS = 12;

const squeezed = (text: string | null) => text?.replace(/[\s\p{P}]/gu, "").toLowerCase() ?? "";

function overlap(a: Element, b: Element) {
  const [one, other] = [a.getBoundingClientRect(), b.getBoundingClientRect()];
  return one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
}

function siblingsOf(field: Element) {
  const wrapper = field.parentElement?.childElementCount === 1 ? field.parentElement : field;
  const parent = wrapper.parentElement;
  if (!parent || parent.childElementCount > MOST_SIBLINGS) return [];
  return [...parent.querySelectorAll(":scope > :is(div, span, pre, code)")].filter((sibling) => sibling !== wrapper);
}

/** react-select moves its input aside when there is nothing to type. */
const sharesCell = (a: Element, b: Element) => {
  const { gridRowStart, gridColumnStart } = getComputedStyle(a);
  const other = getComputedStyle(b);
  return gridRowStart !== "auto" && gridRowStart === other.gridRowStart && gridColumnStart === other.gridColumnStart;
};

const overlays = forTheMoment(() => {
  const copies = new Set<Element>();
  const choices = new Map<Element, Element>();
  for (const field of survey().fields) {
    if (!isTag(field, "input") && !isTag(field, "textarea")) continue;
    const isCombobox = field.getAttribute("role") === "combobox";
    if (!isCombobox && (!field.value || /submit|button|reset/.test(field.type))) continue;
    const typed = squeezed(field.value);
    for (const sibling of siblingsOf(field)) {
      const drawn = squeezed(sibling.textContent);
      if (!drawn || sibling.matches("[role]") || sibling.querySelector("label, button, [role]")) continue;
      if (field.getAttribute("aria-labelledby")?.split(" ").includes(sibling.id)) continue;
      if (typed.includes(drawn) && overlap(field, sibling)) copies.add(sibling);
      else if (isCombobox && (overlap(field, sibling) || sharesCell(field, sibling))) choices.set(field, sibling);
    }
  }
  return { copies, choices, drawnChoices: new Set(choices.values()) };
});

export const drawingsOfTypedText = () => overlays().copies;

export const drawsTypedText = (element: Element) => drawingsOfTypedText().has(element);

/** Where a combobox that is an input shows its chosen option. */
export const drawnChoiceOf = (combobox: Element) => overlays().choices.get(combobox);

export const isDrawnChoice = (element: Element) => overlays().drawnChoices.has(element);

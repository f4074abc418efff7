// Fields that are typed into.

import { EDITABLE } from "../../page/survey";
import { typedIn } from "../../page/typed";
import { DROPDOWN } from "../controls";
import { blur, focus, focused } from "../focus";
import { enterText, keyDown, replaceText, sendChange } from "../keyboard";
import { PATIENCE_MS } from "../perform";
import { floatingBeside } from "../reach";
import { nextTask } from "../time";
import { type Change, saysTheSame } from "./change";

/** A browser blanks or replaces a value that does not suit the type. A copy finds that out with nothing lost. */
function whyUnsuitable(field: HTMLInputElement | HTMLTextAreaElement, value: string) {
  const copy = field.cloneNode() as HTMLInputElement;
  copy.value = value;
  const { type, min, max, step, maxLength } = copy;
  if (maxLength >= 0 && value.length > maxLength) return `The field takes at most ${maxLength} characters.`;
  if (type === "range" && !(value.trim() && Number(value) === Number(copy.value))) {
    return `The field takes a number from ${min || 0} to ${max || 100}, in steps of ${step || 1}.`;
  }
  if (type === "color" && copy.value !== value.toLowerCase()) return "The field takes a colour such as #1a73e8.";
  if (type !== "textarea" && /[\r\n]/.test(value.trim())) return "The field takes one line.";
  if (value && !copy.value) return `"${value}" does not suit a field of type ${type}.`;
}

/** `offersSuggestions` is for a caller who will be told of them, and can click one. */
export function typing(
  field: HTMLInputElement | HTMLTextAreaElement,
  value: string,
  offersSuggestions: boolean,
): Change {
  const objection = whyUnsuitable(field, value);
  if (objection) throw new Error(objection);
  let [before, entered] = ["", value];
  return {
    // To empty a dropdown's input is to take its choice away.
    how: field.matches("[type=range], [type=color]") || (!value && field.matches(DROPDOWN)) ? "choosing" : "typing",
    async make(hand) {
      const unfocused = floatingBeside(field);
      focus(field);
      await nextTask();
      const calendar = floatingBeside(field);
      before = field.value;
      hand.commit();
      entered = replaceText(field, value);
      sendChange(field);
      await hand.settle(offersSuggestions ? PATIENCE_MS : 0);
      const popup = floatingBeside(field);
      if (offersSuggestions && popup && popup !== calendar) return;
      // A calendar that came with the focus would stay, over the next field. It knows that Tab means leaving.
      if (popup && popup !== unfocused && focused() === field) keyDown(field, "Tab");
      // Many forms check or take a value only now.
      blur();
      await hand.settle(0);
    },
    holds(field) {
      const { value } = field as HTMLInputElement;
      return value === entered || (value !== before && saysTheSame(value, entered));
    },
  };
}

/** Replaces the text of an editable element that has the focus. Editors follow the browser's commands, not the DOM. */
export async function typeOver(element: Element, text: string) {
  const { ownerDocument } = element;
  ownerDocument.getSelection()?.selectAllChildren(element);
  // An editor learns of the selection from this event, which the browser would send too late.
  ownerDocument.dispatchEvent(new Event("selectionchange"));
  await nextTask();
  enterText(element, text, () => {
    // The command goes to whatever has the focus, which may by now be the chat.
    if (focused() !== element) throw new Error("The focus moved away before the text was entered.");
    ownerDocument.execCommand(text ? "insertText" : "delete", false, text);
  });
}

export function editing(region: Element, value: string): Change {
  if (!region.matches(EDITABLE)) throw new Error("That field cannot be typed into.");
  return {
    how: "typing",
    async make(hand) {
      focus(region);
      hand.commit();
      await typeOver(region, value);
      await hand.settle(0);
      blur();
      await hand.settle(0);
    },
    holds: (field) => saysTheSame(typedIn(field), value),
  };
}

// Fields that are set at one stroke: the browser's own list, and whatever is on or off.

import { bestMatches } from "../../matching";
import type { Item } from "../../page/items";
import { isPrivate } from "../../page/regions";
import { censored } from "../../page/typed";
import { announceChoice } from "../keyboard";
import { press } from "../pointer";
import { reach } from "../reach";
import { checkPressable } from "../refusals";
import { type Change, notAnOption } from "./change";

export const isChecked = (field: Element) =>
  field.matches("input") ? field.matches(":checked") : field.matches("[aria-checked=true], [aria-pressed=true]");

export function toggling(item: Item, value: string): Change {
  const { element, role } = item;
  const allowed = role.endsWith("radio") ? ["true"] : ["true", "false"];
  if (!allowed.includes(value)) throw new Error(`The value for a ${role} must be ${allowed.join(" or ")}.`);
  checkPressable(item);
  const holds = (field: Element) => String(isChecked(field)) === value && !field.matches("[aria-checked=mixed]");
  return {
    how: "choosing",
    async make(hand) {
      // From mixed, one press leads to either state, and a second to the other.
      const presses = element.matches("[aria-checked=mixed]") ? 2 : 1;
      for (let count = 0; count < presses && !holds(element); count++) {
        await press(element, await reach(item, hand.signal), hand.signal, hand.commit);
        await hand.settle(0);
      }
    },
    holds,
  };
}

export function selecting(select: HTMLSelectElement, wanted: string): Change {
  const options = [...select.options].filter((option) => !option.matches(":disabled") && !isPrivate(option));
  const matches = bestMatches(options, ({ label, value }) => [label, value], wanted);
  const [option] = matches;
  // A list of countries often repeats some at its top.
  if (!option || matches.some(({ value }) => value !== option.value)) {
    throw notAnOption(
      wanted,
      (option ? matches : options).map(({ label }) => censored(label)),
    );
  }
  return {
    how: "choosing",
    option: censored(option.label),
    async make(hand) {
      hand.commit();
      select.selectedIndex = option.index;
      announceChoice(select);
      await hand.settle(0);
    },
    holds: (field) => (field as HTMLSelectElement).value === option.value,
  };
}

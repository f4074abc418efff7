// Fields that take one key at a time: the parts of a date, and sliders.

import { isPrivate } from "../../page/regions";
import { isDisabled } from "../../page/states";
import { EDITABLE } from "../../page/survey";
import { blur, focus, focused } from "../focus";
import { pressKey } from "../keyboard";
import type { Hand } from "../perform";
import { nextTask } from "../time";
import { descendants } from "../tree";
import type { Change } from "./change";
import { typeOver } from "./text";

const MOST_STEPS = 200;

/** On an iPhone, React Aria calls its parts text boxes. */
export const PART = `${EDITABLE}:is([role~=spinbutton], [role~=textbox][data-type])`;

export const partsOf = (group: Element) => descendants(group).filter((element) => element.matches(PART));

const numberIn = (element: Element) => Number(element.getAttribute("aria-valuenow") ?? element.textContent);

async function typePart(part: Element, text: string, hand: Hand) {
  focus(part);
  await nextTask();
  for (const character of text) {
    hand.commit();
    await typeOver(part, character);
    await nextTask();
    // A part that can take no more passes the focus on.
    if (focused() !== part) break;
  }
}

const shows = (part: Element, text: string) =>
  /^\d+$/.test(text)
    ? numberIn(part) === Number(text) || Number(part.textContent) === Number(text)
    : Boolean(part.textContent?.toLowerCase().includes(text.toLowerCase()));

function typingParts(entries: [Element, string][]): Change {
  if (entries.some(([part]) => isPrivate(part) || isDisabled(part)))
    throw new Error("Part of that field is private or disabled.");
  return {
    how: "typing",
    async make(hand) {
      for (const [part, text] of entries) await typePart(part, text, hand);
      blur();
      await hand.settle(0);
    },
    holds: () => entries.every(([part, text]) => shows(part, text)),
  };
}

export const typingPart = (part: Element, value: string) => typingParts([[part, value]]);

/** Their order and their names depend on the language. Their ranges do not. */
export function typingDate(group: Element, value: string) {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(value) ?? [];
  if (!year || !month || !day) throw new Error("The field takes a date such as 2027-01-31.");
  const parts = partsOf(group);
  const entry = (type: string, most: RegExp, text: string): [Element, string] => {
    const matches = parts.filter(
      (part) =>
        part.matches(`[data-type=${type}]`) ||
        (!part.matches("[data-type]") && most.test(part.getAttribute("aria-valuemax") ?? "")),
    );
    if (!matches[0] || matches.length > 1)
      throw new Error("That field is not one plain date. Fill each of its parts by its ref.");
    return [matches[0], text];
  };
  // The year and the month decide which days there are.
  return typingParts([
    entry("year", /^\d{4}$/, year),
    entry("month", /^12$/, month),
    entry("day", /^(28|29|30|31)$/, day),
  ]);
}

export function stepping(slider: Element, value: string): Change {
  const wanted = value.trim() ? Number(value) : Number.NaN;
  const [least, most] = [slider.getAttribute("aria-valuemin"), slider.getAttribute("aria-valuemax")];
  if (!(wanted >= Number(least ?? -Infinity) && wanted <= Number(most ?? Infinity))) {
    throw new Error(`The field takes a number${least && most ? ` from ${least} to ${most}` : ""}.`);
  }
  return {
    how: "choosing",
    async make(hand) {
      focus(slider);
      const direction = Math.sign(wanted - numberIn(slider));
      for (let step = 0; step < MOST_STEPS && (wanted - numberIn(slider)) * direction > 0; step++) {
        hand.commit();
        await pressKey(slider, direction > 0 ? "ArrowUp" : "ArrowDown");
      }
      await hand.settle(0);
    },
    holds: (field) => numberIn(field) === wanted,
  };
}

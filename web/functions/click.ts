import { CONTROL, TEXT_FIELD } from "./act/controls";
import { onlyOne, withText } from "./act/find";
import { focused } from "./act/focus";
import { PATIENCE_MS, perform, present } from "./act/perform";
import { press } from "./act/pointer";
import { asksToPress } from "./act/question";
import { checkInFront, reach } from "./act/reach";
import { checkPressable, checkUnchanged } from "./act/refusals";
import { pathOf } from "./act/tree";
import { labelOf, short } from "./elements";
import { bestMatches } from "./matching";
import { actionableItems, type Item, itemOf } from "./page/items";
import { resolve } from "./page/refs";
import type { Context, Plan } from "./ready-made";

type Input = { ref?: string; text?: string; role?: string; occurrence?: number };

/** Nothing shows that a bare element has a listener, so any text will do. Text in a control stands for that control. */
function named(text: string, role?: string) {
  const items = actionableItems().filter((item) => !role || item.role === role.toLowerCase());
  const known = new Set(items.map(({ element }) => element));
  const isControl = (element: Element) => known.has(element) || element.matches(CONTROL);
  const candidates = [
    ...items.map(({ element, name }) => ({ element, name })),
    ...(role ? [] : withText(text)).map((element) => ({
      element: pathOf(element).find(isControl) ?? element,
      name: labelOf(element),
    })),
  ];
  const matches = [...new Set(bestMatches(candidates, ({ name }) => [name], text).map(({ element }) => element))];
  const tiers = [matches.filter((match) => known.has(match)), matches.filter(isControl), matches];
  const best = new Set(tiers.find((tier) => tier.length > 0));
  // A tab and its link, or a row and its first cell, are one thing.
  const isPart = (match: Element) =>
    pathOf(match).some((part) => part !== match && best.has(part) && itemOf(part).name === itemOf(match).name);
  return [...best].filter((match) => !isPart(match)).map(itemOf);
}

function find({ ref, text, role, occurrence }: Input): Item {
  if (ref) return resolve(ref);
  if (!text) throw new Error("Give a ref from read_page, or the text to click.");
  const matches = named(text, role);
  const [other] = role && matches.length === 0 ? named(text) : [];
  if (other) throw new Error(`No ${role} matches "${text}", but ${other.role} "${short(other.name)}" does.`);
  return onlyOne(matches, text, occurrence, "things");
}

export function plan(input: Input, context: Context): Plan {
  const target = find(input);
  const { element, role } = target;
  const name = short(target.name || labelOf(element));
  checkPressable(target);
  checkInFront(target);
  return {
    target,
    question: asksToPress(context, element) ? { kind: "click", name } : undefined,
    async run() {
      const outcome = await perform(context, element, present(target), async (hand) => {
        const spot = await reach(target, hand.signal);
        checkUnchanged(target);
        // The row around it may be another by now.
        if (input.ref) resolve(input.ref);
        await press(element, spot, hand.signal, hand.commit);
        await hand.settle(PATIENCE_MS);
        if (element.matches(TEXT_FIELD) && focused() === element) hand.note("It has the focus.");
      });
      return { clicked: name, role, ...outcome };
    },
  };
}

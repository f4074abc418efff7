import { stepAside } from "../widget/phone";
import { withText } from "./act/find";
import { inTurn, perform } from "./act/perform";
import { scrollList, scrollScreen, sweep } from "./act/sweep";
import { scrollerOf } from "./act/tree";
import { labelOf, short } from "./elements";
import { pick } from "./matching";
import type { Item } from "./page/items";
import { resolve } from "./page/refs";
import { bringIntoView, glanceAt, show } from "./pointing";
import type { Context, Plan } from "./ready-made";

type Direction = "up" | "down";
type Input = { text?: string; ref?: string; occurrence?: number; note?: string; direction?: Direction };

async function point(matches: Element[], wanted: string, { occurrence, note }: Input, signal: AbortSignal) {
  const element = pick(matches, wanted, occurrence);
  if (!(await show(element, signal, note))) {
    throw new Error(`The page keeps "${wanted}" out of sight (match ${occurrence ?? 1} of ${matches.length}).`);
  }
  return { highlighted: short(labelOf(element) || wanted), matches: matches.length };
}

async function search(list: Item, text: string, signal: AbortSignal) {
  const look = () => {
    const matches = withText(text, list.element);
    return matches.length > 0 ? matches : undefined;
  };
  const drawn = look();
  if (drawn) return drawn;
  const scroller = scrollerOf(list.element);
  const from = scroller.scrollTop;
  await bringIntoView(list.element, signal);
  const { found, isWhole } = await sweep(scroller, look, signal);
  if (found) return found;
  if (!isWhole)
    throw new Error(
      `"${text}" is not in the first part of that list, which is too long to search. Go on with direction.`,
    );
  await scrollList(scroller, from, signal);
  throw new Error(`Nothing in that list matches "${text}".`);
}

async function turnPage(list: Item | undefined, direction: Direction, context: Context) {
  const element = list?.element ?? document.body;
  const scroller = scrollerOf(element);
  const showList = async (signal: AbortSignal) => {
    if (!list) return stepAside();
    await bringIntoView(element, signal);
    glanceAt(scroller.contains(document.body) ? element : scroller);
  };
  const outcome = await perform(context, element, showList, async (hand) => {
    hand.commit();
    await scrollScreen(scroller, direction, hand.signal);
    await hand.settle(0);
    const left =
      direction === "up" ? scroller.scrollTop : scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop;
    hand.note(left < 1 ? `It is at the ${direction === "up" ? "top" : "end"}.` : "There is more.");
  });
  return { highlighted: short(list?.name ?? ""), matches: 1, changes: outcome.changes, note: outcome.note };
}

export function plan(input: Input, context: Context): Plan {
  const { text, ref, direction } = input;
  const { signal } = context;
  const item = ref ? resolve(ref) : undefined;
  // A small model may give a direction with everything.
  if (direction && !text && !input.note) return { run: () => turnPage(item, direction, context) };
  if (text) {
    const find = () => (item ? search(item, text, signal) : withText(text));
    return { run: () => inTurn(signal, async () => point(await find(), text, input, signal)) };
  }
  if (!item) throw new Error("Give the text to show, or a ref from read_page.");
  return {
    async run() {
      const pointed = await inTurn(signal, () => point([item.element], item.name, { note: input.note }, signal));
      return { ...pointed, highlighted: short(item.name) };
    },
  };
}

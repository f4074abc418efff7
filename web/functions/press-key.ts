import { stepAside } from "../widget/phone";
import { focus, focused, pageFocus } from "./act/focus";
import { type Key, pressKey } from "./act/keyboard";
import { type Hand, PATIENCE_MS, perform, present } from "./act/perform";
import { asksForKey } from "./act/question";
import { checkInFront } from "./act/reach";
import { called, checkPressable, checkUnchanged, checkUsable, choosesSecret, SECRET } from "./act/refusals";
import { defaultButtonOf } from "./act/touched";
import { scrollerOf } from "./act/tree";
import { short } from "./elements";
import { type Item, itemOf } from "./page/items";
import { resolve } from "./page/refs";
import { isPrivate } from "./page/regions";
import { holdsSecret } from "./page/secrets";
import { namedBy } from "./page/tree";
import { bringIntoView, glanceAt } from "./pointing";
import type { Context, Plan } from "./ready-made";

type Input = { key: Key; ref?: string };

function check(target: Item, key: Key) {
  const { element } = target;
  checkUsable(target);
  if (element.matches("iframe"))
    throw new Error("The focus is in a frame of another site, which only the visitor can use.");
  if (key.startsWith("Arrow") && holdsSecret(element)) throw new Error(`${called(target)} ${SECRET}.`);
  // In an open list, Tab may choose too.
  if (key !== "Escape" && choosesSecret(element) && !(key === "Tab" && element.matches("select"))) {
    throw new Error(`${called(target)} ${SECRET}.`);
  }
  if (key !== "Enter") return;
  checkPressable(target);
  const button = defaultButtonOf(element);
  if (button) checkPressable(itemOf(button));
}

/** The element that the focus is on, or that it points to in a list. */
function reached() {
  const element = focused();
  return element && (namedBy(element, "aria-activedescendant")[0] ?? element);
}

async function followFocus(hand: Hand) {
  const element = reached();
  if (!element || element === element.ownerDocument.body || isPrivate(element)) return;
  const { role, name } = itemOf(element);
  hand.note(`The focus is now on ${role} "${short(name)}".`);
  await bringIntoView(element, hand.signal);
  glanceAt(element);
}

export function plan({ key, ref }: Input, context: Context): Plan {
  const target = ref ? resolve(ref) : itemOf(pageFocus());
  const { element } = target;
  const isPage = element === document.body;
  const name = isPage ? "" : short(target.name);
  check(target, key);
  // These two are the way out of whatever covers the focus.
  const needsSight = Boolean(ref) || !(isPage || key === "Escape" || key === "Tab");
  if (needsSight) checkInFront(target);
  return {
    target: isPage ? undefined : target,
    question: asksForKey(context, element, key) ? { kind: "key", name, value: key } : undefined,
    async run() {
      const show = needsSight ? present(target) : async () => stepAside();
      const outcome = await perform(context, element, show, async (hand) => {
        if (!isPage) {
          checkUnchanged(target);
          focus(element);
        }
        const scroller = scrollerOf(element);
        const [from, top] = [reached(), scroller.scrollTop];
        hand.commit();
        await pressKey(element, key);
        await hand.settle(PATIENCE_MS);
        if (reached() !== from && key !== "Escape") await followFocus(hand);
        else if (scroller.scrollTop !== top) hand.note("It scrolled.");
      });
      return { pressed: key, on: name || undefined, ...outcome };
    },
  };
}

import { stepAside } from "../widget/phone";
import { focus, focused, pageFocus } from "./act/focus";
import { type Key, pressKey } from "./act/keyboard";
import { type Hand, PATIENCE_MS, perform, present } from "./act/perform";
import { asksForKey } from "./act/question";
import { checkInFront } from "./act/reach";
import { called, checkPressable, checkUnchanged, checkUsable, choosesSecret, SECRET } from "./act/refusals";
import { activeIn, defaultButtonOf } from "./act/touched";
import { scrollerOf } from "./act/tree";
import { short } from "./elements";
import { type Item, itemOf } from "./page/items";
import { resolve } from "./page/refs";
import { isPrivate } from "./page/regions";
import { holdsSecret } from "./page/secrets";

import { bringIntoView, glanceAt } from "./pointing";
import type { Context, Plan } from "./ready-made";

type Input = { key: Key; ref?: string };

function pressedByEnter(element: Element) {
  const active = activeIn(element);
  return active === element ? (defaultButtonOf(element) ?? element) : active;
}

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
  checkPressable(itemOf(pressedByEnter(element)));
}

/** The visitor is told what Enter would press, and not only where it is pressed. */
function nameInQuestion({ element }: Item, name: string, key: Key) {
  const pressed = key === "Enter" ? pressedByEnter(element) : element;
  return pressed === element ? name : `${name} (${short(itemOf(pressed).name)})`.trim();
}

/** The element that the focus is on, or that it points to in a list. */
function reached() {
  const element = focused();
  return element && activeIn(element);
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
  const pressed = key === "Enter" ? itemOf(pressedByEnter(element)) : undefined;
  // These two are the way out of whatever covers the focus.
  const needsSight = Boolean(ref) || !(isPage || key === "Escape" || key === "Tab");
  if (needsSight) checkInFront(target);
  return {
    target: isPage ? undefined : target,
    question: asksForKey(context, element, key)
      ? { kind: "key", name: nameInQuestion(target, name, key), value: key }
      : undefined,
    async run() {
      const show = needsSight ? present(target) : async () => stepAside();
      const outcome = await perform(context, element, show, async (hand) => {
        if (!isPage) {
          checkUnchanged(target);
          focus(element);
        }
        const scroller = scrollerOf(element);
        const [from, top] = [reached(), scroller.scrollTop];
        if (pressed) {
          // An action that had its turn first may have moved a list's highlight.
          if (pressedByEnter(element) !== pressed.element)
            throw new Error("Enter would now press something else. Read the page again.");
          if (pressed.element !== element) checkUnchanged(pressed);
        }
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

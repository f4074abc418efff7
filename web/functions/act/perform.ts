// What every action has in common: it takes its turn, shows itself, waits for the page, and says what came of it.

import { watchingDeparture } from "../../shared/leaving";
import { address as pageAddress } from "../page/address";
import { watchChanges } from "../page/changes";
import type { Item } from "../page/items";
import { bringIntoView, glanceAt } from "../pointing";
import type { Context } from "../ready-made";
import { borrowFocus } from "./focus";
import { type Overheard, overhear } from "./overhear";
import { reach } from "./reach";
import { watchActivity } from "./settle";
import { pause } from "./time";

/** What the steps of an action work with. */
export type Hand = {
  /** Aborts at Stop, at the call's deadline, and when the page goes. */
  signal: AbortSignal;
  /** To call right before the event that does the deed. From then on, the call cannot say that nothing was done. */
  commit(): void;
  settle(patienceMs: number, limitMs?: number): Promise<unknown>;
  note(sentence: string): void;
  /** For an effect that the outline may not show. */
  tookEffect(): void;
};

type Outcome = { url: string; changes?: string; note?: string };

/** Pages often put off their answer by 300 ms, in case more input follows. */
export const PATIENCE_MS = 400;
/** The ring comes this long before a press, which may take the element away. */
const NOTICE_MS = 250;

let queue: Promise<unknown> = Promise.resolve();

/** A page has one pointer and one focus, whoever is calling. */
export function inTurn<T>(signal: AbortSignal, work: () => Promise<T>) {
  const turn = queue.then(() => {
    signal.throwIfAborted();
    return work();
  });
  queue = turn.catch(() => {});
  return turn;
}

function departed(event: unknown, { destination }: Overheard): Outcome {
  const { activation } = event as { activation?: { entry?: { url?: string } } | null };
  const address = activation?.entry?.url ?? destination();
  const isElsewhere = address && new URL(address).origin !== location.origin;
  const note = isElsewhere
    ? "The visitor is leaving for another site, where this chat does not follow."
    : "A new page is loading. Read it next.";
  return { url: pageAddress(address), changes: "", note };
}

/** Scrolls to an element and rings it, or fails if it is covered. */
export function present(item: Item, noticeMs = NOTICE_MS) {
  return async (signal: AbortSignal) => {
    await bringIntoView(item.element, signal);
    await reach(item, signal, true);
    glanceAt(item.element);
    if (noticeMs && !document.hidden) await pause(noticeMs, signal);
  };
}

/** `show` brings the element before the visitor's eyes. What that changes is not the action's doing. */
export function perform(
  context: Context,
  element: Element,
  show: (signal: AbortSignal) => Promise<unknown>,
  steps: (hand: Hand) => Promise<unknown>,
) {
  const act = async (departure: Promise<unknown>): Promise<Outcome> => {
    const life = new AbortController();
    const { signal } = life;
    context.signal.addEventListener("abort", () => life.abort(new Error("It was stopped before it was done.")), {
      signal,
    });
    const giveFocusBack = borrowFocus(element);
    let isCommitted = false;
    let heard: Overheard | undefined;

    async function work(): Promise<Outcome> {
      await show(signal);
      const [address, changes] = [location.href, context.hasGrant ? watchChanges() : undefined];
      heard = overhear(element, signal);
      const { notes } = heard;
      const watch = watchActivity(heard, signal);
      let [isSettled, tookEffect] = [true, false];
      await steps({
        signal,
        commit: () => {
          signal.throwIfAborted();
          isCommitted = true;
        },
        settle: async (...times) => {
          isSettled = await watch(...times);
        },
        note: (sentence) => notes.add(sentence),
        tookEffect: () => {
          tookEffect = true;
        },
      });
      const destination = heard.destination();
      if (destination)
        notes.add(`The browser is fetching ${pageAddress(destination)}, which is a slow page or a download.`);
      else if (!isSettled) notes.add("The page is still working. Read it again in a moment.");
      const changed = changes?.();
      if (changed === "" && notes.size === 0 && !tookEffect && !heard.hadInput && location.href === address)
        notes.add("Nothing on the page changed.");
      return { url: pageAddress(), changes: changed, note: [...notes].join(" ") || undefined };
    }

    const leave = (event: unknown) => {
      if (!isCommitted || !heard) throw new Error("The visitor left the page before it was done.");
      return departed(event, heard);
    };
    try {
      return await Promise.race([work(), departure.then(leave)]);
    } catch (error) {
      if (!isCommitted || !context.signal.aborted) throw error;
      return { url: pageAddress(), note: "It was stopped before the page had answered." };
    } finally {
      life.abort();
      giveFocusBack();
    }
  };
  return inTurn(context.signal, () => watchingDeparture(act));
}

// What a page does in answer to an action, beside changing: requests, loads, downloads and the browser's own dialogs.
// No event tells of some of these, so for as long as the action lasts, their functions are wrapped. The wrappers pass
// everything on unchanged.

import { itemOf } from "../page/items";
import { isPrivate } from "../page/regions";
import { addressOf } from "./links";
import { called } from "./refusals";
import { frameOf, windowOf } from "./tree";

type Navigate = Event & {
  destination: { url: string; sameDocument: boolean };
  downloadRequest: string | null;
  signal: AbortSignal;
};
type View = Window & typeof globalThis & { navigation?: EventTarget & { transition: object | null } };

export type Overheard = {
  notes: Set<string>;
  /** Whether a field was changed, which the outline may not show. */
  hadInput: boolean;
  isWaiting(): boolean;
  /** The address that has begun to load in this page's place. */
  destination(): string | undefined;
};

/** What `after` returns, if anything, goes to the page in place of the result. */
function wrap(
  owner: object,
  name: string,
  signal: AbortSignal,
  after: (result: unknown, self: unknown) => Promise<unknown> | undefined,
) {
  const original = Reflect.get(owner, name);
  const wrapper = new Proxy(original, {
    apply(target, self, args) {
      const result = Reflect.apply(target, self, args);
      return (signal.aborted ? undefined : after(result, self)) ?? result;
    },
  });
  Reflect.set(owner, name, wrapper);
  // The page may have wrapped it in turn.
  signal.addEventListener("abort", () => Reflect.get(owner, name) === wrapper && Reflect.set(owner, name, original));
}

function countRequests(view: View, signal: AbortSignal, begin: () => () => void) {
  // A new promise, so that a failure which the page does not handle is still reported as such.
  wrap(view, "fetch", signal, (response) => Promise.resolve(response).finally(begin()));
  wrap(view.XMLHttpRequest.prototype, "send", signal, (_, self) => {
    const request = self as XMLHttpRequest;
    if (request.readyState !== request.DONE) request.addEventListener("loadend", begin(), { once: true });
    return undefined;
  });
}

const asked = (isYes: unknown) =>
  `The browser put the page's question to the visitor, and the answer was ${isYes ? "OK" : "Cancel"}.`;

const DIALOG_NOTES: Record<string, (result: unknown) => string> = {
  confirm: asked,
  prompt: (answer) => asked(answer !== null),
  alert: () => "The browser showed the visitor a message from the page.",
  open: () => "The page tried to open a new tab, which the browser may allow only for the visitor's own press.",
};

/** Listens until `signal` aborts, in the top window and in the element's. */
export function overhear(element: Element, signal: AbortSignal): Overheard {
  const notes = new Set<string>();
  const pending = new Set<object>();
  const begin = () => {
    const work = {};
    pending.add(work);
    return () => void pending.delete(work);
  };
  const on = (target: EventTarget | undefined, types: string, listener: (event: Event, source: Element) => void) => {
    for (const type of types.split(" ")) {
      target?.addEventListener(type, (event) => listener(event, event.composedPath()[0] as Element), {
        capture: true,
        signal,
      });
    }
  };
  const { navigation } = window as View;
  let destination = (): string | undefined => undefined;
  const heard: Overheard = {
    notes,
    hadInput: false,
    isWaiting: () => pending.size > 0 || Boolean(navigation?.transition),
    destination: () => destination(),
  };

  for (const view of new Set<View>([window, windowOf(element)])) {
    countRequests(view, signal, begin);
    for (const [name, noteOf] of Object.entries(DIALOG_NOTES))
      wrap(view, name, signal, (result) => void notes.add(noteOf(result)));
    on(view, "input", () => {
      heard.hadInput = true;
    });
    // The browser's own message can quote what was typed.
    on(view, "invalid", (_, field) => isPrivate(field) || notes.add(`${called(itemOf(field))} is empty or invalid.`));
    on(view, "click", (event) => {
      const path = event.composedPath() as Element[];
      const link = path.find((part) => part.matches?.("a[href]"));
      if (path[0]?.matches("input[type=file]")) notes.add("The page wants a file, which only the visitor can choose.");
      if (link?.matches("[download]"))
        setTimeout(() => event.defaultPrevented || notes.add("The browser was given a file to download."));
      else if (link && !navigation && view === window) followed = addressOf(link).href;
    });
  }

  let followed: string | undefined;
  on(navigation, "navigate", (event) => {
    const { destination: to, downloadRequest, signal: load } = event as Navigate;
    if (to.sameDocument || downloadRequest !== null) return;
    // A router may yet cancel it or take it over.
    const entry = location.href;
    destination = () => (load.aborted || navigation?.transition || location.href !== entry ? undefined : to.url);
  });
  if (!navigation) {
    on(window, "beforeunload", () => {
      destination = () => followed ?? location.href;
    });
  }

  const frame = frameOf(element);
  if (frame) on(windowOf(element), "beforeunload", () => on(frame, "load", begin()));
  return heard;
}

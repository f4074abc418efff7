// Where the chat fills the screen, Back closes it. The chat adds an entry to the history over the page's own, with the
// same address and state, so that a router that does see the step finds nothing changed.

import { phone } from "../phone";

type Layer = "page" | "chat";

/** With the address, since a router may copy the state to its next entry. */
const markOf = (layer: Layer) => `${layer} ${location.href}`;
const isAt = (layer: Layer) => history.state?.pagehand === markOf(layer);
/** Changes when the page adds an entry, of which no event tells. */
const position = () => `${history.length} ${location.href}`;

/** Routers and analytics wrap these methods on `history` itself, and would count a visit. */
function mark(method: "pushState" | "replaceState", layer: Layer) {
  History.prototype[method].call(history, { ...history.state, pagehand: markOf(layer) }, "");
}

/** Returns what to call whenever the chat or the address may have changed. */
export function closeOnBack(chat: { open: boolean; setOpen(open: boolean): void }) {
  /** Where the chat's entry was last the current one. A router may have replaced its state since. */
  let entry: string | false = false;
  let restoration = history.scrollRestoration;

  function traversed(event: Event) {
    const steppedOff = entry === position() && isAt("page");
    entry = isAt("chat") && position();
    if (!steppedOff) return;
    event.stopImmediatePropagation();
    const wasOpen = chat.open;
    chat.setOpen(false);
    setTimeout(() => {
      history.scrollRestoration = restoration;
      // Closing leaves the entry, as going back then could undo a navigation that the page has just begun.
      if (!wasOpen) history.back();
    });
  }
  addEventListener("popstate", (event) => event.isTrusted && traversed(event), true);

  return () => {
    if (isAt("chat")) entry = position();
    // A frame shares the history of the page around it, which the chat does not cover.
    if (!chat.open || !phone.matches || window !== top || entry === position()) return;
    if (typeof history.state === "object") {
      // Or Back would also undo what was scrolled since.
      restoration = history.scrollRestoration;
      history.scrollRestoration = "manual";
      mark("replaceState", "page");
      mark("pushState", "chat");
      history.scrollRestoration = restoration;
    }
    entry = position();
  };
}

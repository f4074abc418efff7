// Where the visitor is: this page's address, and when it last had the focus. It only listens, and patches nothing.

import { stopwatch } from "./clock";
import { cut } from "./text";
import { languageTag } from "./ui/language";

let sinceFocusMs: (() => number) | undefined;

/** A query or fragment often holds secrets, and never leaves the page. */
export const currentLocation = () => ({
  url: cut(location.origin + location.pathname, 2_000),
  title: cut(document.title, 200),
  // A page can connect before the server has chosen its language.
  language: languageTag() || document.documentElement.lang || navigator.language,
});

export function focusedMsAgo() {
  if (document.hasFocus()) return 0;
  return sinceFocusMs ? Math.min(Math.ceil(sinceFocusMs()) + 1, 2 ** 31) : null;
}

export function watchPresence(focused: () => void, moved: () => void) {
  addEventListener("focus", focused);
  addEventListener("blur", () => {
    sinceFocusMs = stopwatch();
  });
  // Phones switch tabs without a `focus` event.
  document.addEventListener("visibilitychange", () => !document.hidden && document.hasFocus() && focused());
  addEventListener("popstate", moved);
  (window as { navigation?: EventTarget }).navigation?.addEventListener("currententrychange", moved);
  new MutationObserver(moved).observe(document.head, { subtree: true, childList: true, characterData: true });
}

// A prompt leaves the focus alone, so that neither a typed key answers it nor the page's open menu closes. Tab leads into
// it from anywhere, also out of a focus trap, and the page does not learn that the focus was away.

import { isTrusted } from "../../widget/ui/shield";

function focusedIn(root: Document | ShadowRoot): HTMLElement | null {
  const focused = root.activeElement as HTMLIFrameElement | null;
  const inner = focused?.shadowRoot ?? focused?.contentDocument;
  return (inner && focusedIn(inner)) ?? focused;
}

const windowsOf = (element: Element | null) => new Set([window, element?.ownerDocument.defaultView ?? window]);

/** `onPage` is the page's own end of the move. */
function moveUnnoticed(move: () => void, onPage: Element | null) {
  const moved = new AbortController();
  for (const view of windowsOf(onPage)) {
    for (const type of ["blur", "focusout", "focus", "focusin"]) {
      view.addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true, signal: moved.signal });
    }
  }
  move();
  moved.abort();
}

export function reachByTab(card: HTMLElement, decline: () => void, signal: AbortSignal) {
  const stops = [card, ...card.querySelectorAll<HTMLElement>("[tabindex], button")];
  let cameFrom: HTMLElement | null = null;

  const position = () => stops.indexOf(focusedIn(document) as HTMLElement);

  function goBack() {
    if (position() < 0) return;
    moveUnnoticed(() => {
      cameFrom?.focus({ preventScroll: true });
      stops[position()]?.blur();
    }, cameFrom);
  }

  function onKey(event: Event) {
    const { key, shiftKey, ctrlKey, altKey, metaKey } = event as KeyboardEvent;
    const at = position();
    const isOurs = key === "Tab" ? !(ctrlKey || altKey || metaKey) : key === "Escape" && at >= 0;
    if (!isOurs || !isTrusted(event)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (key === "Escape") return decline();
    if (at < 0) cameFrom = focusedIn(document);
    const next = at < 0 ? card : stops[at + (shiftKey ? -1 : 1)];
    if (next) moveUnnoticed(() => next.focus({ preventScroll: true }), cameFrom);
    else goBack();
  }

  // Keys in the widget never leave its shadow root.
  for (const target of [card.getRootNode(), ...windowsOf(focusedIn(document))]) {
    target.addEventListener("keydown", onKey, { capture: true, signal });
  }
  signal.addEventListener("abort", goBack);
}

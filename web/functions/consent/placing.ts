// Keeps a prompt above all that the page draws, and keeps it and the bar off the element that it asks about.

/** In the top page's viewport. */
function boxOf(element: Element): DOMRect {
  const { x, y, width, height } = element.getBoundingClientRect();
  const frame = element.ownerDocument === document ? null : element.ownerDocument.defaultView?.frameElement;
  const origin = frame ? boxOf(frame) : { x: 0, y: 0 };
  return new DOMRect(origin.x + x, origin.y + y, width, height);
}

const overlap = (a: DOMRect, b: DOMRect) =>
  Math.max(0, Math.min(a.right, b.right) - Math.max(a.left, b.left)) *
  Math.max(0, Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));

export function keepClear(card: HTMLElement, ringed: Element | undefined, moved: () => void, signal: AbortSignal) {
  const slot = card.parentElement as HTMLElement;
  const coveredBy = (part: Element) => (ringed ? overlap(part.getBoundingClientRect(), boxOf(ringed)) : 0);
  const covered = () => [...slot.children].reduce((area, part) => area + coveredBy(part), 0);
  signal.addEventListener("abort", () => slot.classList.remove("low"));
  const hasTopLayer = "showPopover" in card;
  if (hasTopLayer) card.popover = "manual";

  function check() {
    if (signal.aborted) return;
    requestAnimationFrame(check);
    // It leaves the top layer whenever the widget moves into or out of a modal dialog.
    if (hasTopLayer && card.isConnected && !card.matches(":popover-open")) {
      card.showPopover();
      moved();
    }
    const here = covered();
    if (here === 0) return;
    slot.classList.toggle("low");
    if (covered() < here) moved();
    else slot.classList.toggle("low");
  }
  check();
}

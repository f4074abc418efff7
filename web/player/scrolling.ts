// The copy scrolls with the visitor. A member may also scroll it alone, to find what to point at.

import type { Spot } from "../shared/player";
import { type Copy, isElement } from "./copy";
import { elementsAt } from "./places";

const placeOf = ({ scrollLeft, scrollTop }: Element): Spot => ({ x: scrollLeft, y: scrollTop });
const moveTo = (element: Element, { x, y }: Spot) => element.scrollTo({ left: x, top: y, behavior: "instant" });

export class Scrolling {
  readonly #copy: Copy;
  /** What the member has scrolled, and where the visitor has it. */
  readonly #moved = new Map<Element, Spot>();
  #pageAt: Spot = { x: 0, y: 0 };

  constructor(copy: Copy) {
    this.#copy = copy;
  }

  get isElsewhere() {
    return this.#moved.size > 0;
  }

  /** For a new snapshot. */
  begin(at: Spot) {
    this.#moved.clear();
    this.visitorScrolled(this.#copy.document, at);
    // Until its pictures and stylesheets have come, the page may be too short to scroll that far.
    const again = () => this.visitorScrolled(this.#copy.document, this.#pageAt);
    this.#copy.document.addEventListener("load", again, true);
  }

  visitorScrolled(node: Node | null, to: Spot) {
    if (node === this.#copy.document) this.#pageAt = to;
    const element = isElement(node) ? node : (node as Document | null)?.scrollingElement;
    if (!element) return;
    if (this.#moved.has(element)) this.#moved.set(element, to);
    else moveTo(element, to);
  }

  /** Scrolls the innermost thing at that spot that can go that way. */
  look(at: Spot, by: Spot) {
    for (const element of elementsAt(this.#copy, at)) {
      const isPage = element === element.ownerDocument.scrollingElement;
      if (!isPage && !/auto|scroll/.test(getComputedStyle(element).overflow)) continue;
      const from = placeOf(element);
      moveTo(element, { x: from.x + by.x, y: from.y + by.y });
      const to = placeOf(element);
      if (to.x === from.x && to.y === from.y) continue;
      if (!this.#moved.has(element)) this.#moved.set(element, from);
      return;
    }
  }

  follow() {
    for (const [element, place] of this.#moved) moveTo(element, place);
    this.#moved.clear();
  }
}

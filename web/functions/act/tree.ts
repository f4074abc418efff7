// What acting needs to know of the page's tree, beyond what reading does. As there, nothing may use `instanceof`.

import { childrenOf, isElement, parentOf } from "../page/tree";

export const windowOf = (element: Element) => element.ownerDocument.defaultView ?? window;

export const styleOf = (element: Element) => windowOf(element).getComputedStyle(element);

export const hasBox = (element: Element) =>
  element.getClientRects().length > 0 && styleOf(element).visibility === "visible";

/** The frame that holds an element, up to the widget's own document. */
export const frameOf = (element: Element) =>
  element.ownerDocument === document ? null : windowOf(element).frameElement;

/** The element and all that is around it in its document, innermost first. An event bubbles along these. */
export function pathOf(element: Element) {
  const path: Element[] = [];
  for (let part: Element | undefined = element; part?.ownerDocument === element.ownerDocument; part = parentOf(part))
    path.push(part);
  return path;
}

export const widget = () => document.querySelector("pagehand-widget");

export const isWidget = (element: Element) => element.localName === "pagehand-widget";

/** In the order in which they are drawn, without the widget. */
export function descendants(root: Element = document.documentElement, found: Element[] = []) {
  for (const child of childrenOf(root)) {
    if (!isElement(child) || isWidget(child)) continue;
    found.push(child);
    descendants(child, found);
  }
  return found;
}

export function scrolls(element: Element) {
  return element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(styleOf(element).overflowY);
}

/** The nearest box that scrolls up and down, which may be the element itself or its whole document. */
export function scrollerOf(element: Element) {
  const { body, documentElement, scrollingElement } = element.ownerDocument;
  // A body's overflow is the viewport's, unless the root has one of its own.
  const isViewport = (part: Element) => part === body && styleOf(documentElement).overflowY === "visible";
  return pathOf(element).find((part) => !isViewport(part) && scrolls(part)) ?? scrollingElement ?? documentElement;
}

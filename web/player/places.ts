// Where things are in the copy, through its frames and shadow roots, in the pixels of the visitor's window.

import type { Spot } from "../shared/player";
import { documentIn } from "./bounds";
import type { Copy } from "./copy";

/** Where the corner of a node's own frame is. */
export function originOf(copy: Copy, node: Node): Spot {
  const owner = node.ownerDocument ?? (node as Document);
  const frame = owner === copy.document ? null : owner.defaultView?.frameElement;
  if (!frame) return { x: 0, y: 0 };
  const { x, y } = boxOf(copy, frame);
  return { x: x + frame.clientLeft, y: y + frame.clientTop };
}

export function boxOf(copy: Copy, element: Element) {
  const [origin, { x, y, width, height }] = [originOf(copy, element), element.getBoundingClientRect()];
  return { x: origin.x + x, y: origin.y + y, width, height };
}

/** The element at a spot, and then those around it. */
export function elementsAt(copy: Copy, { x, y }: Spot): Element[] {
  let found = copy.document.elementFromPoint(x, y);
  while (found && !copy.blankOf(found)) {
    const root = found.shadowRoot ?? documentIn(found);
    const origin = originOf(copy, root ?? found);
    const inner: Element | null | undefined = root?.elementFromPoint(x - origin.x, y - origin.y);
    if (!inner || inner.getRootNode() !== root) break;
    found = inner;
  }
  return pathOf(copy, found);
}

export function pathOf(copy: Copy, element: Element | null): Element[] {
  const path: Element[] = [];
  for (let part = element; part; part = parentOf(copy, part)) path.push(part);
  return path;
}

function parentOf(copy: Copy, element: Element): Element | null {
  const parent = element.assignedSlot ?? element.parentElement;
  if (parent || element.parentNode === copy.document) return parent;
  if (element.parentNode === element.ownerDocument) return element.ownerDocument.defaultView?.frameElement ?? null;
  return (element.parentNode as ShadowRoot | null)?.host ?? null;
}

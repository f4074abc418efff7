// Boxes that scroll, and lists that draw only what is scrolled into view.

import { boxOfText, type Sight } from "./sight";
import { isElement, isText } from "./tree";

/** Virtual lists make room for what they have not drawn with a style of their own. */
const SPACER = ":is(:scope, :scope > *, :scope > * > *) > :is([style*=height], [style*=padding])";
/** More empty room than padding would explain, with a spacer and without. */
const [SPACED_PX, UNSPACED_PX] = [40, 400];

/** Where the first or last thing that is drawn in it is. */
function edgeOf(node: Node, side: "top" | "bottom"): number | undefined {
  if (isText(node)) return (node.data.trim() && boxOfText(node).height > 0 && boxOfText(node)[side]) || undefined;
  if (!isElement(node)) return;
  if (/^(img|svg|canvas|video|iframe|input|textarea|select)$/.test(node.localName)) {
    const box = node.getBoundingClientRect();
    return box.height > 0 ? box[side] : undefined;
  }
  const [start, step] =
    side === "top" ? (["firstChild", "nextSibling"] as const) : (["lastChild", "previousSibling"] as const);
  for (let child = (node.shadowRoot ?? node)[start]; child; child = child[step]) {
    const edge = edgeOf(child, side);
    if (edge !== undefined) return edge;
  }
}

function undrawn(element: Element, top: number, height: number, least: number) {
  const above = (edgeOf(element, "top") ?? top) - top;
  const below = top + height - (edgeOf(element, "bottom") ?? top + height);
  return [above > least && "more-above", below > least && "more-below"].filter((state) => state !== false);
}

/** A virtual list that the window scrolls is given its full height, and places its rows itself. */
function isTallFrame({ element, position, parent }: Sight) {
  if (position !== "relative" || !/(^|[ ;])height: ?\d{4,}(\.\d+)?px/.test(element.getAttribute("style") ?? ""))
    return false;
  for (let above = parent; above; above = above.parent) if (above.scrolls) return false;
  return true;
}

/** None for a box that holds no more than it shows. */
export function scrollStates(sight: Sight): string[] {
  const { element } = sight;
  if (sight.scrolls && element.scrollHeight > element.clientHeight + 8 && element.localName !== "body") {
    const top = element.getBoundingClientRect().top - element.scrollTop;
    const least = element.querySelector(SPACER) ? SPACED_PX : UNSPACED_PX;
    return ["scrollable", ...undrawn(element, top, element.scrollHeight, least)];
  }
  if (!isTallFrame(sight)) return [];
  const { top, height } = element.getBoundingClientRect();
  return undrawn(element, top, height, SPACED_PX);
}

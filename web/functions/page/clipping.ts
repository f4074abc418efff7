// Where on the page an element can be seen: within what clips it, and as far as the visitor can scroll.

import type { Sight } from "./sight";

export type Box = { left: number; top: number; right: number; bottom: number };

export const NOWHERE: Box = { left: 0, top: 0, right: 0, bottom: 0 };
/** What is for screen readers alone is left a pixel or two. */
const SMALLEST_PX = 2;
const CLIPPED_AWAY = /^(inset\((50|100)%|circle\(0(px|%)?[ )])/;

const overlap = (a: Box, b: Box): Box => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** An "i" is narrow, and so is an empty field that grows with its text. Neither is low as well. */
export const shows = (box: Box, bounds: Box) =>
  Math.min(box.right, bounds.right) - Math.max(box.left, bounds.left) > 1 &&
  Math.min(box.bottom, bounds.bottom) - Math.max(box.top, bounds.top) > SMALLEST_PX;

function viewportOf({ ownerDocument: { defaultView: view } }: Element): Box {
  return { left: 0, top: 0, right: view?.innerWidth ?? 0, bottom: view?.innerHeight ?? 0 };
}

/** A document scrolls as far as its content goes, but never to before its start. */
export function reachOfDocument(root: Element, style: CSSStyleDeclaration): Box {
  const { body, defaultView: view } = root.ownerDocument;
  const { right: width } = viewportOf(root);
  const [left, top] = [-(view?.scrollX ?? 0), -(view?.scrollY ?? 0)];
  const bodyStyle = getComputedStyle(body ?? root);
  const overflow = style.overflowX === "visible" ? bodyStyle.overflowX : style.overflowX;
  const beyond = overflow === "hidden" || overflow === "clip" ? 0 : Infinity;
  return bodyStyle.direction === "rtl"
    ? { left: left - beyond, top, right: left + width, bottom: Infinity }
    : { left, top, right: left + width + beyond, bottom: Infinity };
}

const holdsFixed = ({ transform, translate, filter, willChange, contain }: CSSStyleDeclaration) =>
  transform !== "none" ||
  translate !== "none" ||
  filter !== "none" ||
  /transform|paint|layout|strict|content/.test(willChange + contain);

/** A positioned element is clipped only by its containing block, and by what clips that. */
export function boundsOf(element: Element, position: string, parent: Sight): Box {
  const isFixed = position === "fixed";
  if (!isFixed && position !== "absolute") return parent.clip;
  if (isFixed && (element.localName === "dialog" || element.hasAttribute("popover"))) return viewportOf(element);
  let holder = parent;
  for (; holder.parent && holder.tag !== "html"; holder = holder.parent) {
    if ((!isFixed && holder.position !== "static") || holdsFixed(holder.style)) return holder.clip;
  }
  return isFixed ? viewportOf(element) : holder.clip;
}

export function clipOf({ element, style, bounds }: Sight): Box {
  const box = element.getBoundingClientRect();
  const clip = { ...bounds };
  const { overflowX, overflowY } = style;
  if (overflowX !== "visible") Object.assign(clip, { left: box.left, right: box.right });
  if (overflowY !== "visible") Object.assign(clip, { top: box.top, bottom: box.bottom });
  const seen = overlap(clip, bounds);
  if (!shows(seen, seen)) return NOWHERE;
  if (overflowY === "auto" || overflowY === "scroll") {
    // A reversed column, as in a chat, scrolls upwards from its end.
    seen.top = style.flexDirection === "column-reverse" ? -Infinity : box.top - element.scrollTop;
    seen.bottom = Infinity;
  }
  if (overflowX === "auto" || overflowX === "scroll") {
    const start = -element.scrollLeft;
    seen.left = style.direction === "rtl" ? -Infinity : box.left + start;
    seen.right = style.direction === "rtl" ? box.right + start : Infinity;
  }
  return seen;
}

export function isClippedAway(style: CSSStyleDeclaration, position: string) {
  const { clipPath } = style;
  if (clipPath !== "none" && CLIPPED_AWAY.test(clipPath)) return true;
  if (position !== "absolute" && position !== "fixed") return false;
  const [top, right, bottom, left] = (style.clip.match(/-?[\d.]+(?=px)|auto/g) ?? []).map(Number);
  return Number(right) - Number(left) <= SMALLEST_PX || Number(bottom) - Number(top) <= SMALLEST_PX;
}

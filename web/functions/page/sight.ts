// What a sighted visitor can see, or could by scrolling. Every function that reads the page asks here.

import { forTheMoment } from "./moment";
import { startsPrivate } from "./regions";
import { childrenOf, isElement, isText, parentOf } from "./tree";

type Box = { left: number; top: number; right: number; bottom: number };

/** How one element is drawn, given its ancestors. */
export type Sight = {
  element: Element;
  parent?: Sight;
  style: CSSStyleDeclaration;
  display: string;
  position: string;
  /** Neither it nor anything in it is drawn. */
  gone: boolean;
  /** It is laid out, but it or an ancestor is transparent or clipped to nothing. */
  faint: boolean;
  /** Inside a part that the visitor can open, and that the browser's own search looks into. */
  folded: boolean;
  private: boolean;
  inert: boolean;
  /** It is a box that the visitor could scroll up and down, if it held enough. */
  scrolls: boolean;
  /** Where it can be seen, and where what it holds can be. */
  bounds: Box;
  clip: Box;
};

export const FOLD = "details:not([open]), [hidden=until-found]";

const NOWHERE: Box = { left: 0, top: 0, right: 0, bottom: 0 };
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
const shows = (box: Box, bounds: Box) =>
  Math.min(box.right, bounds.right) - Math.max(box.left, bounds.left) > 1 &&
  Math.min(box.bottom, bounds.bottom) - Math.max(box.top, bounds.top) > SMALLEST_PX;

function viewportOf({ ownerDocument: { defaultView: view } }: Element): Box {
  return { left: 0, top: 0, right: view?.innerWidth ?? 0, bottom: view?.innerHeight ?? 0 };
}

/** A document scrolls as far as its content goes, but never to before its start. */
function reachOfDocument(root: Element, style: CSSStyleDeclaration): Box {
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
function boundsOf(element: Element, position: string, parent: Sight): Box {
  const isFixed = position === "fixed";
  if (!isFixed && position !== "absolute") return parent.clip;
  if (isFixed && (element.localName === "dialog" || element.hasAttribute("popover"))) return viewportOf(element);
  let holder = parent;
  for (; holder.parent && holder.element.localName !== "html"; holder = holder.parent) {
    if ((!isFixed && holder.position !== "static") || holdsFixed(holder.style)) return holder.clip;
  }
  return isFixed ? viewportOf(element) : holder.clip;
}

function clipOf({ element, style, bounds }: Sight): Box {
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

function isClippedAway(style: CSSStyleDeclaration, position: string) {
  if (CLIPPED_AWAY.test(style.clipPath)) return true;
  if (position !== "absolute" && position !== "fixed") return false;
  const [top, right, bottom, left] = (style.clip.match(/-?[\d.]+(?=px)|auto/g) ?? []).map(Number);
  return Number(right) - Number(left) <= SMALLEST_PX || Number(bottom) - Number(top) <= SMALLEST_PX;
}

/** Whether `parent` keeps this child of its own folded away. */
function folds({ element }: Sight, child: Node) {
  if (element.localName === "details") return !element.hasAttribute("open") && child.nodeName !== "SUMMARY";
  return element.getAttribute("hidden") === "until-found";
}

function look(element: Element, parent: Sight | undefined): Sight {
  const style = getComputedStyle(element);
  const { display, position } = style;
  const sight: Sight = {
    element,
    parent,
    style,
    display,
    position,
    // An element that is in no drawn tree has no styles at all.
    gone: display === "none" || display === "" || Boolean(parent?.gone),
    faint: Boolean(parent?.faint),
    folded: parent ? parent.folded || folds(parent, element) : false,
    private: parent?.private || startsPrivate(element),
    inert: parent?.inert || element.hasAttribute("inert"),
    scrolls: false,
    bounds: NOWHERE,
    clip: NOWHERE,
  };
  if (sight.gone || sight.faint) return sight;
  const tag = element.localName;
  sight.faint = Number(style.opacity) < 0.05 || isClippedAway(style, position);
  if (!parent || tag === "html") {
    sight.faint ||= parent !== undefined && !hasBoxInSight(parent);
    sight.clip = sight.bounds = reachOfDocument(element, style);
    return sight;
  }
  sight.clip = sight.bounds = boundsOf(element, position, parent);
  if (display === "inline" || display === "contents") return sight;
  if (style.contentVisibility === "hidden" && !element.matches(FOLD)) sight.faint = true;
  // The body's overflow is the document's, unless the root has its own.
  if (style.overflow !== "visible" && !(tag === "body" && parent.style.overflow === "visible")) {
    sight.clip = clipOf(sight);
    sight.scrolls = style.overflowY === "auto" || style.overflowY === "scroll";
  }
  return sight;
}

const sights = forTheMoment(() => new Map<Element, Sight>());

/** `parent` is for a caller that has it at hand. */
export function sightOf(element: Element, parent?: Sight): Sight {
  const known = sights();
  let sight = known.get(element);
  if (!sight) {
    const above = parent ? undefined : parentOf(element);
    sight = look(element, above ? sightOf(above) : parent);
    known.set(element, sight);
  }
  return sight;
}

export function hasBoxInSight({ element, style, gone, faint, folded, bounds }: Sight) {
  return !gone && !faint && !folded && style.visibility === "visible" && shows(element.getBoundingClientRect(), bounds);
}

const range = forTheMoment(() => new Range());

export function boxOfText(text: Text) {
  const around = range();
  around.selectNodeContents(text);
  return around.getBoundingClientRect();
}

const isInk = ({ color, backgroundClip }: CSSStyleDeclaration) =>
  !/^rgba.*, 0\)$/.test(color) || backgroundClip === "text";

/** `sight` is that of the text's parent. Its own box tells of any indent, scale or size of type that hides it. */
export function isTextShown(text: Text, sight: Sight) {
  if (sight.gone || sight.faint || sight.folded || folds(sight, text)) return false;
  return sight.style.visibility === "visible" && isInk(sight.style) && shows(boxOfText(text), sight.clip);
}

/** Some of it, that is: a wrapper may have no box of its own. */
export function isShown(element: Element, parent?: Sight): boolean {
  const sight = sightOf(element, parent);
  if (sight.gone || sight.faint || sight.folded) return false;
  if (hasBoxInSight(sight)) return true;
  return childrenOf(element).some((child) =>
    isElement(child) ? isShown(child, sight) : isText(child) && isTextShown(child, sight),
  );
}

/** Whether it would be shown once unfolded. Some browsers give what is folded no box to measure. */
export const isShownIfUnfolded = ({ element, gone, faint, folded, style }: Sight) =>
  !gone && !faint && style.visibility === "visible" && (folded || element.matches(FOLD));

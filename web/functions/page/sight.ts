// What a sighted visitor can see, or could by scrolling. Every function that reads the page asks here.
// Each question to the browser is dear, so it is asked once for each element, and only if the answer matters.

import { type Box, boundsOf, clipOf, isClippedAway, NOWHERE, reachOfDocument, shows } from "./clipping";
import { forTheMoment } from "./moment";
import { startsPrivate } from "./regions";
import { isTypedInto, roleOf } from "./roles";
import { childrenOf, isElement, isText, parentOf } from "./tree";

/** What one element is and how it is drawn, given its ancestors. */
export type Sight = {
  element: Element;
  parent?: Sight;
  tag: string;
  attributes: string[];
  role: string;
  style: CSSStyleDeclaration;
  display: string;
  position: string;
  /** Neither it nor anything in it is drawn. */
  gone: boolean;
  /** It is laid out, but it or an ancestor is transparent or clipped to nothing. */
  faint: boolean;
  /** Inside a part that the visitor can open, and that the browser's own search looks into. */
  folded: boolean;
  /** It is such a part, and closed. */
  folds: boolean;
  /** It or an ancestor is so. */
  private: boolean;
  inert: boolean;
  ariaDisabled: boolean;
  typedInto: boolean;
  /** It is a box that the visitor could scroll up and down, if it held enough. */
  scrolls: boolean;
  /** Where it can be seen, and where what it holds can be. */
  bounds: Box;
  clip: Box;
  /** Found out when first needed. */
  visible?: boolean;
  boxInSight?: boolean;
  name?: string;
  allWords?: string;
};

export const FOLD = "details:not([open]), [hidden=until-found]";

function addStyles(sight: Sight) {
  const { element, parent, tag, style, display } = sight;
  const { position, opacity } = style;
  sight.position = position;
  sight.faint = (opacity !== "1" && Number(opacity) < 0.05) || isClippedAway(style, position);
  if (!parent || tag === "html") {
    sight.faint ||= parent !== undefined && !hasBoxInSight(parent);
    sight.clip = sight.bounds = reachOfDocument(element, style);
    return;
  }
  sight.clip = sight.bounds = boundsOf(element, position, parent);
  // These neither clip nor scroll, or have nothing inside that is read.
  if (/^(inline|contents|table-row.*)$/.test(display) || tag === "input" || tag === "select") return;
  if (!sight.folds && style.contentVisibility === "hidden") sight.faint = true;
  // The body's overflow is the document's, unless the root has its own.
  if (style.overflowX !== "visible" && !(tag === "body" && parent.style.overflowX === "visible")) {
    sight.clip = clipOf(sight);
    sight.scrolls = /auto|scroll/.test(style.overflowY);
  }
}

function look(element: Element, parent: Sight | undefined): Sight {
  const tag = element.localName;
  const attributes = element.getAttributeNames();
  const style = getComputedStyle(element);
  const { display } = style;
  const sight: Sight = {
    element,
    parent,
    tag,
    attributes,
    role: roleOf(element, tag, attributes),
    style,
    display,
    position: "static",
    // An element that is in no drawn tree has no styles at all.
    gone: parent?.gone || display === "none" || display === "",
    faint: parent?.faint ?? false,
    folded: parent !== undefined && (parent.folded || (parent.folds && tag !== "summary")),
    folds: (tag === "details" || attributes.includes("hidden")) && element.matches(FOLD),
    private: parent?.private || startsPrivate(element, tag, attributes),
    inert: parent?.inert || attributes.includes("inert"),
    ariaDisabled:
      parent?.ariaDisabled || (attributes.includes("aria-disabled") && element.matches("[aria-disabled=true]")),
    typedInto: parent?.typedInto || isTypedInto(element, tag, attributes),
    scrolls: false,
    bounds: NOWHERE,
    clip: NOWHERE,
    visible: undefined,
    boxInSight: undefined,
    name: undefined,
    allWords: undefined,
  };
  if (!sight.gone && !sight.faint) addStyles(sight);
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

/** By its `visibility` alone. */
export function isVisible(sight: Sight) {
  sight.visible ??= sight.style.visibility === "visible";
  return sight.visible;
}

const isDrawn = (sight: Sight) => !sight.gone && !sight.faint && !sight.folded && isVisible(sight);

export function hasBoxInSight(sight: Sight) {
  sight.boxInSight ??= isDrawn(sight) && shows(sight.element.getBoundingClientRect(), sight.bounds);
  return sight.boxInSight;
}

const range = forTheMoment(() => new Range());

export function boxOfText(text: Text) {
  const around = range();
  around.selectNodeContents(text);
  return around.getBoundingClientRect();
}

const isInk = (style: CSSStyleDeclaration) => !/^rgba.*, 0\)$/.test(style.color) || style.backgroundClip === "text";

/** `sight` is that of the text's parent. Its own box tells of any indent, scale or size of type that hides it. */
export const isTextShown = (text: Text, sight: Sight) =>
  !sight.folds && isDrawn(sight) && isInk(sight.style) && shows(boxOfText(text), sight.clip);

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
export const isShownIfUnfolded = (sight: Sight) =>
  (sight.folded || sight.folds) && !sight.gone && !sight.faint && isVisible(sight);

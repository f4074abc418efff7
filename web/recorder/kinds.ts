// What becomes of an element in the copy, by the page as it is at this moment.

import { forTheMoment } from "../functions/page/moment";
import { startsPrivate } from "../functions/page/regions";
import { isTypedInto } from "../functions/page/roles";
import { holdsSecret } from "../functions/page/secrets";
import { FOLD } from "../functions/page/sight";
import { openerOf, WIDGET } from "../functions/page/survey";
import { isElement, isTag, parentOf } from "../functions/page/tree";
import type { Blank } from "../shared/view";

/** Only an `open` element has its children in the copy. A `typed` one says only whether it is filled. */
export type Kind = "open" | "typed" | "omitted" | Blank;

const OMITTED = new Set(
  `${WIDGET} script noscript template meta base title source track param datalist map metadata desc`.split(" "),
);
const BLANKS = new Map<string, Blank>([
  ["canvas", "canvas"],
  ["video", "video"],
  ["audio", "video"],
  ["object", "embed"],
  ["embed", "embed"],
  ["frame", "frame"],
]);
/** What is chosen in one of these may be a card's expiry. */
const CHOICE = "select, [role=combobox]:not(input), [role=listbox], [aria-haspopup=listbox]:not(input)";

/** Finds each element's answer once in a moment. */
function remembered<T>(find: (element: Element) => T) {
  const answers = forTheMoment(() => new Map<Element, T>());
  return (element: Element) => {
    const known = answers();
    if (!known.has(element)) known.set(element, find(element));
    return known.get(element) as T;
  };
}

const isSecretChoice = (element: Element) =>
  element.matches(CHOICE) && [element, openerOf(element)].some((part) => part && holdsSecret(part));

/** A frame for another origin holds an empty page of this one until it has loaded. */
const isForeign = (frame: HTMLIFrameElement) =>
  !frame.contentDocument || (/^https?:/.test(frame.src) && !frame.src.startsWith(`${location.origin}/`));

/** A popup that fades out is still in sight after its control has ceased to name it. */
const privatePopups = new WeakSet<Element>();

function isKeptPrivate(element: Element) {
  const isPrivate = privatePopups.has(element) || startsPrivate(element) || isSecretChoice(element);
  if (isPrivate && openerOf(element)) privatePopups.add(element);
  return isPrivate;
}

export const kindOf = remembered((element): Kind => {
  const tag = element.localName;
  if (OMITTED.has(tag) || (isTag(element, "input") && element.type === "hidden")) return "omitted";
  if (isTag(element, "link") && !element.relList?.contains("stylesheet")) return "omitted";
  if (isKeptPrivate(element)) return "private";
  if (isTag(element, "iframe") && isForeign(element)) return "frame";
  return BLANKS.get(tag) ?? (isTypedInto(element) ? "typed" : "open");
});

export const isBlank = (kind: Kind): kind is Blank => kind !== "open" && kind !== "typed" && kind !== "omitted";

const showsChildren: (element: Element) => boolean = remembered(
  (element) => mayLeave(element) && kindOf(element) === "open",
);

/** Whether it is on the page, and in nothing that hides its children. */
export function mayLeave(node: Node) {
  const parent = parentOf(node);
  return node.isConnected && (!parent || showsChildren(parent));
}

/** What is in a frame does not know that the frame is hidden, as one that renews a sign-in is. */
function isInHiddenFrame({ ownerDocument }: Element) {
  const frame = ownerDocument !== document && ownerDocument.defaultView?.frameElement;
  return frame && !(isDrawn(frame) && frame.clientWidth > 1 && frame.clientHeight > 1);
}

/** Pages keep tokens and drafts in what they do not draw, so words leave only once the visitor could read them. */
export const isDrawn: (element: Element) => boolean = remembered((element) => {
  if (isInHiddenFrame(element)) return false;
  const hasBox = element.checkVisibility?.({ visibilityProperty: true, checkVisibilityCSS: true });
  if (hasBox ?? element.getClientRects().length > 0) return true;
  const { display } = getComputedStyle(element);
  const isDrawnByParent = display === "contents" || (display !== "none" && element.matches("option, optgroup"));
  const parent = parentOf(element);
  return isDrawnByParent && parent !== undefined && drawsText(parent);
});

/** An element can be drawn without its own text: folded, or as dots. */
const drawsText: (element: Element) => boolean = remembered((element) => {
  if (!isDrawn(element) || element.matches(`${FOLD}, iframe`)) return false;
  const style = getComputedStyle(element);
  const isMasked = /disc|circle|square/.test(style.getPropertyValue("-webkit-text-security"));
  return !isMasked && style.visibility === "visible" && style.contentVisibility !== "hidden";
});

/** Whether the visitor could read this text, or the words of this element. */
export function isReadable(node: Text | Element) {
  if (isElement(node)) return isDrawn(node);
  const lacksSlot = node.parentElement?.shadowRoot && !node.assignedSlot;
  const parent = parentOf(node);
  return !lacksSlot && parent !== undefined && drawsText(parent);
}

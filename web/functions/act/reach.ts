// Finds a point at which the visitor's pointer would land on an element. The chat does not count as a cover.

import { faceOf } from "../page/faces";
import { isBehind } from "../page/front";
import { type Item, itemOf } from "../page/items";
import { isPrivate, mustConfirm } from "../page/regions";
import { contains } from "../page/tree";
import { CONTROL, controlOf, DROPDOWN, labelsOf } from "./controls";
import { called } from "./refusals";
import { until } from "./time";
import { frameOf, isWidget, pathOf, styleOf, windowOf } from "./tree";

/** In the viewport of the document that has `hit`. */
export type Spot = { hit: Element; x: number; y: number };

/** Long enough for a dialog to fade, or for a virtual list to take the pointer again after a scroll. */
const UNCOVER_MS = 1_000;
const DROPDOWN_PX = 64;
const FRACTIONS = [0.5, 0.2, 0.8, 0.04, 0.96];

export function topAt(document: Document, x: number, y: number) {
  let top = document.elementsFromPoint(x, y).find((element) => !isWidget(element));
  while (top?.shadowRoot) {
    const root: ShadowRoot = top.shadowRoot;
    const inner = root.elementsFromPoint(x, y).find((element) => element.getRootNode() === root && !isWidget(element));
    if (!inner) break;
    top = inner;
  }
  return top;
}

/** From a frame's viewport to the one around it. */
export function outOfFrame(frame: Element, x: number, y: number) {
  const { left, top, width } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = styleOf(frame);
  const scale = width / (frame as HTMLElement).offsetWidth || 1;
  return {
    x: left + (frame.clientLeft + Number.parseFloat(paddingLeft) + x) * scale,
    y: top + (frame.clientTop + Number.parseFloat(paddingTop) + y) * scale,
  };
}

function showsThroughFrames({ hit, x, y }: Spot): boolean {
  const frame = frameOf(hit);
  if (!frame) return true;
  const outer = outOfFrame(frame, x, y);
  return topAt(frame.ownerDocument, outer.x, outer.y) === frame && showsThroughFrames({ hit: frame, ...outer });
}

/** What stands for an element on screen. A list that is hidden behind a library's drawing of it has that drawing's box. */
export function surfacesOf(element: Element) {
  const face = faceOf(element) ?? (element.matches("select[aria-hidden=true]") ? element.parentElement : null);
  // A dropdown may draw its value over its input, and take the press on the box around both.
  const boxes = element.matches(`input:is(${DROPDOWN})`) ? pathOf(element).slice(1, 3) : [];
  const isSnug = (box: Element) => box.getBoundingClientRect().height < DROPDOWN_PX;
  return [...new Set([face ?? element, element, ...labelsOf(element), ...boxes.filter(isSnug)])];
}

function boxesOf(element: Element) {
  const own = [...element.getClientRects()].filter(({ width, height }) => width && height);
  if (own.length > 0) return own;
  // It has `display: contents`, or only children that float.
  const range = element.ownerDocument.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()];
}

/** The middle first, of what is in the viewport. */
function* pointsOn(surface: Element) {
  const { innerWidth, innerHeight } = windowOf(surface);
  for (const box of boxesOf(surface).slice(0, 4)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) continue;
    for (const down of FRACTIONS)
      for (const across of FRACTIONS) yield { x: left + width * across, y: top + height * down };
  }
}

/** A control inside the element, such as a card's Delete, is another thing. One of the same name, such as a tab's link, is not. */
function isAnother(part: Element, element: Element) {
  if (part === element || controlOf(part) === element || controlOf(element) === part) return false;
  return part.matches(CONTROL) && itemOf(part).name !== itemOf(element).name;
}

/** With `anywhere`, it is enough that some of the element shows: nothing will be pressed there. */
export function spotOn(element: Element, anywhere = false): Spot | undefined {
  for (const surface of surfacesOf(element)) {
    for (const { x, y } of pointsOn(surface)) {
      const hit = topAt(surface.ownerDocument, x, y);
      if (!hit || !contains(surface, hit) || !showsThroughFrames({ hit, x, y })) continue;
      if (anywhere) return { hit, x, y };
      const path = pathOf(hit);
      const isStray = path.slice(0, path.indexOf(surface)).some((part) => isAnother(part, element));
      if (!isStray && !isPrivate(hit) && (!mustConfirm(hit) || mustConfirm(element))) return { hit, x, y };
    }
  }
}

const covered = (item: Item) =>
  new Error(`${called(item)} is out of sight, or covered by something such as a dialog or a menu. Close that first.`);

/** What can be told with no scrolling, so that the visitor is not asked in vain. */
export function checkInFront(item: Item) {
  if (isBehind(item.element) && !spotOn(item.element, true)) throw covered(item);
}

/** Scrolls no further than it must, since a scroll closes some menus. A sticky bar may lie over any one place. */
export async function reach(item: Item, signal: AbortSignal, anywhere = false) {
  const { element } = item;
  const places: ScrollLogicalPosition[] = ["nearest", "center", "end", "start"];
  const look = () => {
    const before = pathOf(element).map((box) => ({ box, top: box.scrollTop }));
    let spot = spotOn(element, anywhere);
    for (const block of places) {
      if (spot) break;
      surfacesOf(element)[0]?.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      spot = spotOn(element, anywhere);
    }
    if (!spot) for (const { box, top } of before) box.scrollTo({ top, behavior: "instant" });
    return spot;
  };
  const spot = await until(look, UNCOVER_MS, signal);
  if (spot) return spot;
  if (!element.isConnected) throw new Error(`${called(item)} is no longer on the page.`);
  if (spotOn(element, true)) throw new Error(`${called(item)} shows only other controls. Name one of those.`);
  throw covered(item);
}

/** What floats just below or above a field, as its suggestions or its calendar do. They often have no role. */
export function floatingBeside(field: Element) {
  const { left, width, top, bottom } = field.getBoundingClientRect();
  const floats = (part: Element) => /absolute|fixed/.test(styleOf(part).position) && !contains(part, field);
  for (const y of [bottom + 20, top - 20]) {
    const hit = topAt(field.ownerDocument, left + Math.min(width / 2, 40), y);
    const popup = hit && pathOf(hit).findLast(floats);
    if (popup) return popup;
  }
}

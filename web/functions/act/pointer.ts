// A mouse: the events that a real one sends, in their order, and what the browser does when they are not prevented.

import { closest } from "../page/tree";
import { announcingFocus, focusAround } from "./focus";
import { type Spot, spotOn } from "./reach";
import { nextTask } from "./time";
import { descendants, pathOf, windowOf } from "./tree";

/** The real mouse's id. A page that captures any other gets an exception. */
const POINTER_ID = CSS.supports("-moz-appearance", "none") ? 0 : 1;

let hovered: Element | undefined;

function send(target: Element, type: string, { x, y }: Spot, relatedTarget: Element | null = null) {
  const view = windowOf(target);
  const bubbles = !/enter|leave/.test(type);
  const [isPointer, isDown] = [type.startsWith("pointer"), type.endsWith("down")];
  const isPress = /down|up|click/.test(type);
  const init = {
    ...{ view, bubbles, cancelable: bubbles, composed: bubbles, relatedTarget },
    ...{ clientX: x, clientY: y, screenX: view.screenX + x, screenY: view.screenY + y },
    ...{ button: isPointer && !isPress ? -1 : 0, buttons: Number(isDown), detail: Number(isPress && !isPointer) },
    // React Aria takes a pointer of no size for a screen reader's.
    ...{ pointerId: POINTER_ID, pointerType: "mouse", isPrimary: isPointer, width: 1, height: 1 },
    pressure: isDown ? 0.5 : 0,
  };
  const event = new (type.startsWith("mouse") ? view.MouseEvent : view.PointerEvent)(type, init);
  return announcingFocus(() => target.dispatchEvent(event));
}

function moveTo(spot: Spot) {
  const { hit } = spot;
  const from = hovered?.isConnected ? hovered : undefined;
  const [left, entered] = [from ? pathOf(from) : [], pathOf(hit)];
  const related = (element?: Element) => (from?.ownerDocument === hit.ownerDocument ? element : undefined);
  // jQuery UI ignores a pointer that has not moved.
  const edge = { ...spot, x: spot.x - 1 };
  for (const device of from === hit ? [] : ["pointer", "mouse"]) {
    if (from) send(from, `${device}out`, edge, related(hit));
    for (const part of left) if (!entered.includes(part)) send(part, `${device}leave`, edge, related(hit));
    send(hit, `${device}over`, edge, related(from));
    for (const part of entered.toReversed())
      if (!left.includes(part)) send(part, `${device}enter`, edge, related(from));
  }
  hovered = hit;
  for (const at of [edge, spot]) for (const type of ["pointermove", "mousemove"]) send(hit, type, at);
}

/** Popovers that a press outside or Escape closes, outermost first. */
export const lightPopovers = () =>
  descendants().filter(
    (element) => /^(auto|hint)$/.test((element as HTMLElement).popover ?? "") && element.matches(":popover-open"),
  ) as HTMLElement[];

function dismissPopovers(hit: Element) {
  const invoked = (closest(hit, "[popovertarget]") as HTMLButtonElement | undefined)?.popoverTargetElement;
  const kept = [...pathOf(hit), ...(invoked ? pathOf(invoked) : [])];
  for (const popover of lightPopovers()) if (!kept.includes(popover)) popover.hidePopover();
}

/** `pressing` is called once nothing but the press is left to do. */
export async function press(element: Element, spot: Spot, signal: AbortSignal, pressing = () => {}) {
  moveTo(spot);
  await nextTask();
  signal.throwIfAborted();
  // The page may have drawn something new under the pointer.
  const down = spotOn(element);
  if (!down) throw new Error("The page covered or removed it as the pointer came near.");
  if (down.hit !== hovered) moveTo(down);
  pressing();
  const isMouse = send(down.hit, "pointerdown", down);
  if (isMouse && send(down.hit, "mousedown", down)) focusAround(down.hit);
  await nextTask();

  // A menu that has opened over the element takes the release, so there is no click. It is not told of the release
  // either, or it might choose what happens to lie there.
  const up = spotOn(element);
  const released = up ?? (down.hit.isConnected ? down : { ...down, hit: down.hit.ownerDocument.documentElement });
  if (up) dismissPopovers(up.hit);
  send(released.hit, "pointerup", released);
  if (isMouse) send(released.hit, "mouseup", released);
  if (up?.hit.isConnected && !signal.aborted) send(up.hit, "click", up);
}

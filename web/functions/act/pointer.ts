// A mouse: the events that a real one sends, in their order, and what the browser does when they are not prevented.

import { closest } from "../page/tree";
import { announcingFocus, focusAround } from "./focus";
import { type Spot, spotOn } from "./reach";
import { nextTask } from "./time";
import { descendants, pathOf, windowOf } from "./tree";

/** The real mouse's id. A page that captures any other gets an exception. */
const POINTER_ID = CSS.supports("-moz-appearance", "none") ? 0 : 1;

const DEVICES = ["pointer", "mouse"];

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

/** Leaves `from` for `to`, or enters `to` from there. What is around both hears nothing. */
function cross(device: string, way: "leave" | "enter", at: Spot, from?: Element, to?: Element) {
  const [own, other] = way === "leave" ? [from, to] : [to, from];
  if (!own) return;
  const related = other?.ownerDocument === own.ownerDocument ? other : undefined;
  const shared = related ? pathOf(related) : [];
  const parts = pathOf(own).filter((part) => !shared.includes(part));
  send(own, device + (way === "leave" ? "out" : "over"), at, related);
  for (const part of way === "leave" ? parts : parts.reverse()) send(part, device + way, at, related);
}

function moveTo(spot: Spot) {
  const { hit } = spot;
  const from = hovered?.isConnected ? hovered : undefined;
  // jQuery UI ignores a pointer that has not moved.
  const edge = { ...spot, x: spot.x - 1 };
  for (const device of from === hit ? [] : DEVICES) {
    cross(device, "leave", edge, from, hit);
    cross(device, "enter", edge, from, hit);
  }
  hovered = hit;
  for (const at of [edge, spot]) for (const device of DEVICES) send(hit, `${device}move`, at);
}

/** Once the visitor presses elsewhere, this pointer leaves too, or a tooltip would stay for good. */
function giveWay(event: PointerEvent) {
  if (!event.isTrusted) return;
  const [from, hit] = [hovered, event.composedPath()[0] as Element];
  hovered = undefined;
  if (!from?.isConnected || from === hit) return;
  for (const device of DEVICES) cross(device, "leave", { hit, x: event.clientX, y: event.clientY }, from, hit);
}
addEventListener("pointerdown", giveWay, true);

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

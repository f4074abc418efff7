// The ring around an element, and the note beside it. They are drawn inside the widget, so the page keeps its own
// styles and sees no change, and in the top layer, so that neither a dialog nor a clipping box hides them.

import { CHAT_ICON, element as create, drawIcon } from "../../widget/ui/dom";
import { chat } from "../consent/link";
import { outOfFrame, surfacesOf } from "./reach";
import css from "./ring.css?inline";
import { frameOf, widget } from "./tree";

const GAP_PX = 14;
const MARGIN_PX = 8;
const LAUNCHER_PX = 80;

let removeCurrent: (() => void) | undefined;

/** In the top viewport. */
export function boxOf(element: Element) {
  let box = element.getBoundingClientRect();
  for (let frame = frameOf(element); frame; frame = frameOf(frame)) {
    const [start, end] = [outOfFrame(frame, box.left, box.top), outOfFrame(frame, box.right, box.bottom)];
    box = new DOMRect(start.x, start.y, end.x - start.x, end.y - start.y);
  }
  return box;
}

/** It has the chat's colour, and sign, and says who it is from, so that nobody takes it for the page's own words. */
function drawNote(text: string) {
  const title = chat?.say("support") ?? "Support";
  const words = create("p", { dir: "auto", role: "status" });
  // A screen reader announces only what enters a region that it already knows.
  setTimeout(() => words.append(text), 50);
  const note = create("div", "note", create("b", { dir: "auto" }, drawIcon("chat", CHAT_ICON), title), words);
  const look = widget()?.shadowRoot?.querySelector<HTMLElement>(".root")?.style;
  for (const name of ["--accent", "--on-accent"]) note.style.setProperty(name, look?.getPropertyValue(name) ?? "");
  return note;
}

function placeNote(note: HTMLElement, box: DOMRect) {
  const { offsetWidth: width, offsetHeight: height } = note;
  const within = (value: number, most: number) => `${Math.max(MARGIN_PX, Math.min(value, most - MARGIN_PX))}px`;
  // What is above often belongs to it, such as a field's label or a button's form.
  const fitsBelow = box.bottom + GAP_PX + height <= innerHeight - LAUNCHER_PX;
  note.style.top = within(fitsBelow ? box.bottom + GAP_PX : box.top - GAP_PX - height, innerHeight - height);
  note.style.left = within(box.left - 6, document.documentElement.clientWidth - width);
}

/** The open chat, if it lies over the middle of this box or close to it. */
export function chatOver({ left, top, width, height }: DOMRect) {
  const panel = widget()?.shadowRoot?.querySelector(".panel");
  const cover = panel?.getBoundingClientRect();
  if (!panel || !cover?.width) return;
  const [x, y] = [left + width / 2, top + height / 2];
  const isNear = (at: number, from: number, to: number) => at > from - GAP_PX && at < to + GAP_PX;
  return isNear(x, cover.left, cover.right) && isNear(y, cover.top, cover.bottom) ? panel : undefined;
}

/** Rings an element until the result is called, or another is ringed. With `fadesChat`, it shows through the chat. */
export function ring(element: Element, { note: noteText, fadesChat }: { note?: string; fadesChat?: boolean }) {
  removeCurrent?.();
  const [surface = element] = surfacesOf(element);
  const layer = create("div", { class: "pointer", popover: "manual" });
  const shadow = layer.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  shadow.adoptedStyleSheets = [sheet];
  const outline = shadow.appendChild(create("div", "ring"));
  const note = noteText ? shadow.appendChild(drawNote(noteText)) : undefined;
  widget()?.shadowRoot?.append(layer);

  const observer = new IntersectionObserver((entries) => {
    for (const part of [outline, note])
      part?.style.setProperty("visibility", entries.at(-1)?.isIntersecting ? "" : "hidden");
  });
  observer.observe(surface);
  let frame = 0;
  let fade: Animation | undefined;
  function follow() {
    // The widget moves into a modal dialog as it opens, which closes its popovers.
    if (layer.isConnected && "showPopover" in layer && !layer.matches(":popover-open")) layer.showPopover();
    const box = boxOf(surface);
    Object.assign(outline.style, {
      left: `${box.left}px`,
      top: `${box.top}px`,
      width: `${box.width}px`,
      height: `${box.height}px`,
    });
    if (note) placeNote(note, box);
    if (fadesChat) fade ??= chatOver(box)?.animate({ opacity: 0.15 }, { duration: 150, fill: "forwards" });
    if (surface.isConnected) frame = requestAnimationFrame(follow);
    else remove();
  }
  function remove() {
    cancelAnimationFrame(frame);
    observer.disconnect();
    layer.remove();
    fade?.cancel();
  }
  follow();
  removeCurrent = remove;
  return remove;
}

// The ring around an element, and the note beside it. They are drawn inside the widget, so the page keeps its own
// styles and sees no change, and in the top layer, so that neither a dialog nor a clipping box hides them.

import { CHAT_ICON, element as create, drawIcon } from "../../widget/ui/dom";
import { outOfFrame, surfacesOf } from "./reach";
import css from "./ring.css?inline";
import { frameOf, widget } from "./tree";

const GAP_PX = 14;
const MARGIN_PX = 8;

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

/** It has the chat's colour, sign and title, so that nobody takes it for the page's own words. */
function drawNote(text: string) {
  const chat = widget()?.shadowRoot;
  const title = chat?.querySelector(".panel")?.getAttribute("aria-label");
  const words = create("p", { dir: "auto", role: "status" });
  // A screen reader announces only what enters a region that it already knows.
  setTimeout(() => words.append(text), 50);
  const note = create("div", "note", create("b", { dir: "auto" }, drawIcon("chat", CHAT_ICON), title), words);
  const look = chat?.querySelector<HTMLElement>(".root")?.style;
  for (const name of ["--accent", "--on-accent"]) note.style.setProperty(name, look?.getPropertyValue(name) ?? "");
  return note;
}

function placeNote(note: HTMLElement, box: DOMRect) {
  const { offsetWidth: width, offsetHeight: height } = note;
  const within = (value: number, most: number) => `${Math.max(MARGIN_PX, Math.min(value, most - MARGIN_PX))}px`;
  // On a phone, replies show at the bottom.
  const fitsAbove = box.top - GAP_PX - height >= MARGIN_PX;
  note.style.top = within(fitsAbove ? box.top - GAP_PX - height : box.bottom + GAP_PX, innerHeight - height);
  note.style.left = within(box.left - 6, document.documentElement.clientWidth - width);
}

/** Rings an element until the result is called, or another is ringed. */
export function ring(element: Element, noteText?: string) {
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
    if (surface.isConnected) frame = requestAnimationFrame(follow);
    else remove();
  }
  function remove() {
    cancelAnimationFrame(frame);
    observer.disconnect();
    layer.remove();
  }
  follow();
  removeCurrent = remove;
  return remove;
}

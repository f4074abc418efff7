// Shows the visitor an element.

import { closeChat, phone, stepAside } from "../widget/phone";
import { spotOn, surfacesOf } from "./act/reach";
import { boxOf, chatOver, ring } from "./act/ring";
import { pause } from "./act/time";
import { pathOf, widget, windowOf } from "./act/tree";
import { FOLD } from "./elements";

/** Longer than a browser's longest smooth scroll. */
const SCROLL_MS = 2_000;
const STILL_MS = 60;
/** How long an action's ring stays. */
const GLANCE_MS = 1_800;

/** Opens what the browser's own search would. */
function unfold(element: Element) {
  let child: Element | undefined;
  for (const part of pathOf(element)) {
    if (part.localName === "details") (part as HTMLDetailsElement).open ||= child?.localName !== "summary";
    else if (part.matches(FOLD)) {
      part.dispatchEvent(new Event("beforematch", { bubbles: true }));
      part.removeAttribute("hidden");
    }
    child = part;
  }
}

const isCalm = () => document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches;

function scroll(element: Element, behavior: ScrollBehavior = isCalm() ? "instant" : "smooth") {
  const [surface = element] = surfacesOf(element);
  const block = surface.getBoundingClientRect().height > innerHeight ? "start" : "center";
  surface.scrollIntoView({ block, inline: "nearest", behavior });
}

async function comesToRest(element: Element, signal: AbortSignal) {
  const end = performance.now() + SCROLL_MS;
  let before: number;
  do {
    before = boxOf(element).top;
    await pause(STILL_MS, signal);
  } while (boxOf(element).top !== before && performance.now() < end);
}

function isInViewport(element: Element) {
  const { top, bottom, left, right } = boxOf(element);
  return bottom > 0 && top < innerHeight && right > 0 && left < innerWidth;
}

/** Whether some of it comes on screen soon. A page can hide a thing by clipping it, or by placing it out of reach. */
function comesIntoView(element: Element) {
  // A tab in the background draws nothing, so an observer would learn nothing.
  if (document.hidden) return isInViewport(element);
  return new Promise<boolean>((resolve) => {
    const end = (seen: boolean) => {
      observer.disconnect();
      resolve(seen);
    };
    const isSeen = ({ isIntersecting, intersectionRect: seen, boundingClientRect: whole }: IntersectionObserverEntry) =>
      // An empty anchor only marks a place.
      isIntersecting && (seen.width * seen.height > 1 || whole.width * whole.height === 0);
    const observer = new IntersectionObserver((entries) => entries.some(isSeen) && end(true), {
      threshold: [0, 0.001],
    });
    observer.observe(element);
    setTimeout(end, SCROLL_MS, false);
  });
}

/** For as long as the visitor is asked about an element. Returns what takes the ring away. */
export function holdRing(element: Element) {
  if (!spotOn(element, true)) scroll(element);
  return ring(element, { fadesChat: !phone.matches });
}

/** Rings an element for a moment, as it is acted on. */
export function glanceAt(element: Element) {
  setTimeout(ring(element, { fadesChat: true }), GLANCE_MS);
}

/** Brings an element before the visitor's eyes. One that is there already stays put, as a scroll closes some menus. */
export async function bringIntoView(element: Element, signal: AbortSignal) {
  stepAside();
  unfold(element);
  if (spotOn(element, true)) return;
  scroll(element);
  if (!isCalm()) await comesToRest(element, signal);
}

function ringUntilVisitorActs(element: Element, note?: string) {
  const remove = ring(element, { note });
  const watch = new AbortController();
  const end = ({ isTrusted, currentTarget }: Event) => {
    // The chat keeps its own events from the page, and passes copies to its shadow root.
    if (!isTrusted && currentTarget !== chat) return;
    watch.abort();
    remove();
  };
  const [chat, options] = [widget()?.shadowRoot, { capture: true, signal: watch.signal }];
  chat?.addEventListener("pointerdown", end, options);
  for (const view of [window, windowOf(element)]) {
    for (const type of ["pointerdown", "keydown"]) view.addEventListener(type, end, options);
  }
}

/** Points at an element, and says whether the visitor can then see it. */
export async function show(element: Element, signal: AbortSignal, note?: string) {
  stepAside();
  unfold(element);
  const [surface = element] = surfacesOf(element);
  scroll(element);
  if (!(await comesIntoView(surface))) {
    signal.throwIfAborted();
    // A smooth scroll ends wherever another scroll interrupts it.
    scroll(element, "instant");
    if (!(await comesIntoView(surface))) return false;
  }
  signal.throwIfAborted();
  ringUntilVisitorActs(element, note);
  await comesToRest(element, signal);
  // The visitor is to press it next. One who is in the middle of a message can close the chat when they are done.
  const panel = chatOver(boxOf(surface));
  if (panel && !panel.querySelector("textarea")?.value) closeChat();
  return true;
}

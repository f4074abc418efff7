// Shows the visitor an element.

import { stepAside } from "../widget/phone";
import { FOLD } from "./elements";

/** Longer than a browser's longest smooth scroll. */
const SCROLL_MS = 2_000;

const parentOf = (element: Element) =>
  element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;

/** Opens what the browser's own search would. */
export function unfold(element: Element) {
  let child: Element | undefined;
  for (let part: Element | undefined = element; part; part = parentOf(part)) {
    if (part instanceof HTMLDetailsElement) part.open ||= child?.localName !== "summary";
    else if (part.matches(FOLD)) {
      part.dispatchEvent(new Event("beforematch", { bubbles: true }));
      part.removeAttribute("hidden");
    }
    child = part;
  }
}

function scroll(element: Element, behavior: ScrollBehavior) {
  const block = element.getBoundingClientRect().height > innerHeight ? "start" : "center";
  element.scrollIntoView({ block, inline: "nearest", behavior });
}

/** Whether some of it comes on screen soon. A page can hide a thing by clipping it, or by placing it out of reach. */
function comesIntoView(element: Element) {
  // A tab in the background draws nothing, so an observer would learn nothing.
  if (document.hidden) {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight && right > 0 && left < innerWidth;
  }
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

/** Scrolls to an element and rings it for a few seconds. An animation leaves the page's own styles as they were. */
export function pointAt(element: Element) {
  stepAside();
  const calm = document.hidden || matchMedia("(prefers-reduced-motion: reduce)").matches;
  scroll(element, calm ? "instant" : "smooth");
  const ring = { outline: "3px solid #f59e0b", outlineOffset: "3px" };
  element.animate([ring, { ...ring, offset: 0.85 }, { ...ring, outline: "3px solid transparent" }], 4000);
}

/** Points at an element, and says whether the visitor can then see it. */
export async function show(element: Element) {
  unfold(element);
  pointAt(element);
  if (await comesIntoView(element)) return true;
  // A smooth scroll ends wherever another scroll interrupts it.
  scroll(element, "instant");
  return comesIntoView(element);
}

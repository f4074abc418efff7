// Parts of a page that the site has marked, in its markup or by selectors in its settings.

import { lookAfresh } from "./moment";
import { drawsTypedText } from "./overlays";
import { openerOf, WIDGET } from "./survey";
import { closest } from "./tree";

const PRIVATE = `${WIDGET}, [data-pagehand-private]`;
const CONFIRM = "[data-pagehand-confirm]";

let selectors = { private: [PRIVATE], confirm: [CONFIRM] };

/** Throws for a selector that this browser does not know: to go on without it would reveal what it covers. */
export function setRegions(regions: { private: string[]; confirm: string[] }) {
  for (const selector of [...regions.private, ...regions.confirm]) {
    try {
      document.documentElement.matches(selector);
    } catch {
      throw new Error(`This browser does not understand "${selector}", one of the regions in the site's settings.`);
    }
  }
  // Not joined into one: a browser closes an open bracket at the end, so `a[b` would swallow those after it.
  selectors = { private: [PRIVATE, ...regions.private], confirm: [CONFIRM, ...regions.confirm] };
  lookAfresh();
}

const matchesAny = (element: Element, list: string[]) => list.some((selector) => element.matches(selector));

/** A popup belongs to the region of the control that opened it. */
function startsRegion(element: Element, list: string[], followed: Element[] = []): boolean {
  if (matchesAny(element, list)) return true;
  const opener = openerOf(element);
  if (!opener || followed.includes(opener)) return false;
  return Boolean(closest(opener, (part) => startsRegion(part, list, [...followed, opener])));
}

/** For a walk from the top, which knows about the ancestors. */
export const startsPrivate = (element: Element) => startsRegion(element, selectors.private) || drawsTypedText(element);

/** The widget is private too, and so is a drawing of what was typed. */
export const isPrivate = (element: Element) => Boolean(closest(element, startsPrivate));

export const mustConfirm = (element: Element) =>
  Boolean(closest(element, (part) => startsRegion(part, selectors.confirm)));

export const isSafe = (element: Element) => Boolean(closest(element, "[data-pagehand-safe]"));

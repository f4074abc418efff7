// Parts of a page that the site has marked, in its markup or by selectors in its settings.

import { lookAfresh } from "./moment";
import { drawingsOfTypedText, drawsTypedText } from "./overlays";
import { openerOf, survey, WIDGET } from "./survey";
import { closest } from "./tree";

type Region = { attribute: string; selectors: string[] };

const PRIVATE: Region = { attribute: "data-pagehand-private", selectors: [] };
const CONFIRM: Region = { attribute: "data-pagehand-confirm", selectors: [] };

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
  PRIVATE.selectors = regions.private;
  CONFIRM.selectors = regions.confirm;
  lookAfresh();
}

export async function fetchRegions(url: URL, signal: AbortSignal) {
  const regions = await fetch(url, { credentials: "omit", signal })
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);
  signal.throwIfAborted();
  if (!regions) throw new Error("The page could not fetch the site's private regions, so nothing was done.");
  setRegions(regions);
}

/** A popup belongs to the region of the control that opened it. */
function starts(
  region: Region,
  element: Element,
  attributes = element.getAttributeNames(),
  followed?: Element[],
): boolean {
  if (attributes.includes(region.attribute)) return true;
  for (const selector of region.selectors) if (element.matches(selector)) return true;
  const opener = attributes.includes("id") && openerOf(element);
  if (!opener || followed?.includes(opener)) return false;
  return Boolean(closest(opener, (part) => starts(region, part, undefined, [...(followed ?? []), opener])));
}

/** For a walk from the top, which knows about the ancestors. */
export const startsPrivate = (element: Element, tag = element.localName, attributes?: string[]) =>
  tag === WIDGET || starts(PRIVATE, element, attributes) || drawsTypedText(element);

/** Every element at which a private region may start, found without a walk of the page. */
export function privateStarts() {
  const { roots, openers } = survey();
  const selectors = [`[${PRIVATE.attribute}]`, ...PRIVATE.selectors];
  const marked = roots.flatMap((root) => selectors.flatMap((selector) => [...root.querySelectorAll(selector)]));
  return [...marked, ...openers.keys(), ...drawingsOfTypedText()];
}

/** The widget is private too, and so is a drawing of what was typed. */
export const isPrivate = (element: Element) => Boolean(closest(element, startsPrivate));

export const mustConfirm = (element: Element) => Boolean(closest(element, (part) => starts(CONFIRM, part)));

export const isSafe = (element: Element) => Boolean(closest(element, "[data-pagehand-safe]"));

// Finds elements by what the visitor reads. Callers get no CSS selectors: `[value^="a"]` would spell out a secret.

import { stepAside } from "../widget/phone";
import { cut } from "../widget/text";

const OFF_LIMITS = "pagehand-widget, [data-pagehand-private]";
/** The text inside these is a value or code, not the page's wording. */
const NOT_WORDING = `textarea, select, script, style, [contenteditable]:not([contenteditable=false]), ${OFF_LIMITS}`;
const LABEL_CHARS = 80;

const isVisible = (element: Element) =>
  element.getClientRects().length > 0 && getComputedStyle(element).visibility === "visible";

/** In document order, through open shadow roots. */
export function visibleElements(root: Element | ShadowRoot = document.body, found: Element[] = []) {
  for (const element of root.children) {
    if (element.matches(OFF_LIMITS)) continue;
    if (isVisible(element)) found.push(element);
    if (element.shadowRoot) visibleElements(element.shadowRoot, found);
    visibleElements(element, found);
  }
  return found;
}

function rawWording(node: Node): string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches(NOT_WORDING)) return "";
  const { display } = getComputedStyle(node);
  if (display === "none") return "";
  const text = [...node.childNodes].map(rawWording).join("");
  return display === "inline" ? text : ` ${text} `;
}

const tidy = (text: string) => text.replace(/\s+/g, " ").trim();

export const wording = (element: Element) => (element.closest(NOT_WORDING) ? "" : tidy(rawWording(element)));

export const short = (text: string) => cut(text, LABEL_CHARS);

/** What an element is called: much as a screen reader would name it. */
export function labelOf(element: Element) {
  const root = element.getRootNode() as Document | ShadowRoot;
  const labelledBy = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const named = (labels: Element[]) => labels.map(wording).join(" ").trim();
  return tidy(
    named(labelledBy.flatMap((id) => root.getElementById(id) ?? [])) ||
      element.getAttribute("aria-label") ||
      named([...((element as HTMLInputElement).labels ?? [])]) ||
      (element.matches("input[type=submit], input[type=button]") ? (element as HTMLInputElement).value : "") ||
      wording(element) ||
      ["placeholder", "alt", "title"].map((name) => element.getAttribute(name)).find(Boolean) ||
      "",
  );
}

/** Those with a name that is `wanted`, or failing that, one that contains it. Case and spacing do not count. */
export function bestMatches<T>(candidates: T[], namesOf: (candidate: T) => string[], wanted: string) {
  const needle = tidy(wanted).replace(/…$/, "").toLowerCase();
  if (!needle) return [];
  const named = candidates.map(
    (candidate) => [candidate, namesOf(candidate).map((name) => name.toLowerCase())] as const,
  );
  const exact = named.filter(([, names]) => names.includes(needle));
  const matches = exact.length > 0 ? exact : named.filter(([, names]) => names.some((name) => name.includes(needle)));
  return matches.map(([candidate]) => candidate);
}

export const OCCURRENCE = { type: "integer", minimum: 1, description: "Which match, from 1, if there are several" };

export function pick<T>(matches: T[], wanted: string, occurrence = 1) {
  const match = matches[occurrence - 1];
  if (match) return match;
  if (matches.length > 0) throw new Error(`"${wanted}" has no match ${occurrence}: there are only ${matches.length}.`);
  throw new Error(`Nothing visible on this page matches "${wanted}".`);
}

/** Scrolls to an element and rings it for a few seconds. An animation leaves the page's own styles as they were. */
export function pointAt(element: Element) {
  stepAside();
  const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: calm ? "instant" : "smooth" });
  const ring = { outline: "3px solid #f59e0b", outlineOffset: "3px" };
  element.animate([ring, { ...ring, offset: 0.85 }, { ...ring, outline: "3px solid transparent" }], 4000);
}

// Finds elements by what the visitor reads. Callers get no CSS selectors: `[value^="a"]` would spell out a secret.

import { cut } from "../widget/text";
import { tidy } from "./matching";

const OFF_LIMITS = "pagehand-widget, [data-pagehand-private]";
/** The text inside these is a value or code, not the page's wording. */
const NOT_WORDING = `textarea, select, script, style, [contenteditable]:not([contenteditable=false]), ${OFF_LIMITS}`;
const LABEL_CHARS = 80;

/** Parts that the visitor can open, and that the browser's own search looks into. */
export const FOLD = "details:not([open]), [hidden=until-found]";

/** In document order, through open shadow roots. What is folded counts, though some browsers give it no box. */
export function visibleElements(root: Element | ShadowRoot = document.body, found: Element[] = [], inFold = false) {
  for (const element of root.children) {
    const { display, visibility } = getComputedStyle(element);
    if (display === "none" || element.matches(OFF_LIMITS)) continue;
    const hasBox =
      element.getClientRects().length > 0 || (inFold && display !== "contents" && !element.closest("select"));
    if (hasBox && visibility === "visible") found.push(element);
    const folded = inFold || element.matches(FOLD);
    if (element.shadowRoot) visibleElements(element.shadowRoot, found, folded);
    visibleElements(element, found, folded);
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

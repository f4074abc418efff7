// Finds elements by what the visitor reads. Callers get no CSS selectors: `[value^="a"]` would spell out a secret.

import { cut } from "../widget/text";
import { faceOf, RESTYLED } from "./page/faces";
import { nameAs } from "./page/kinds";
import { lookAfresh } from "./page/moment";
import { nameOf, wordingOf } from "./page/names";
import { CONTROL_ROLES, roleOf } from "./page/roles";
import { hasBoxInSight, isShownIfUnfolded, type Sight, sightOf } from "./page/sight";
import { childrenOf, isElement } from "./page/tree";
import { censored } from "./page/typed";

export { FOLD } from "./page/sight";

const LABEL_CHARS = 80;

function isFindable(sight: Sight) {
  const { element, faint, display } = sight;
  if (hasBoxInSight(sight) || (display !== "contents" && isShownIfUnfolded(sight))) return true;
  if (element.matches(RESTYLED)) return faceOf(element) !== undefined;
  // An empty anchor only marks a place.
  return !faint && !element.hasChildNodes() && element.matches("a[id], span[id], div[id]");
}

function collect(parent: Sight, selector: string, found: Element[]) {
  for (const element of childrenOf(parent.element).filter(isElement)) {
    const sight = sightOf(element, parent);
    if (sight.private) continue;
    if (element.matches(selector) && isFindable(sight)) found.push(element);
    if (!sight.gone && sight.tag !== "select" && !sight.typedInto) collect(sight, selector, found);
  }
  return found;
}

/** In the order in which they are drawn, through open shadow roots and frames. What is folded counts. */
export function visibleElements(selector = "*") {
  lookAfresh();
  const body = sightOf(document.body);
  return body.private ? [] : collect(body, selector, []);
}

export const short = (text: string) => cut(text, LABEL_CHARS);

/** A control's name, and all the text of anything else. */
export function labelOf(element: Element) {
  const role = roleOf(element);
  const isNamed = CONTROL_ROLES.has(role) || element.matches("select, img, [aria-label], [aria-labelledby]");
  const name = isNamed ? nameAs(element, role) : "";
  return censored(name || wordingOf(element, Infinity) || (element.hasAttribute("title") ? nameOf(element) : ""));
}

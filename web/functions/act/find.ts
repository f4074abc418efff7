// Finds elements by what the visitor reads.

import { labelOf, short, visibleElements } from "../elements";
import { bestMatches, pick } from "../matching";
import type { Item } from "../page/items";
import { contains } from "../page/tree";
import { labelsOf } from "./controls";

/** The innermost elements that have this text, or the one with this `#id`. */
export function withText(text: string, within?: Element) {
  const elements = visibleElements().filter((element) => !within || contains(within, element));
  const withId = elements.filter(({ id }) => id && `#${id}` === text);
  if (withId.length > 0) return withId;
  const matches = bestMatches(elements, (element) => [labelOf(element)], text);
  // A text is also in every ancestor's text, and a label's text is also its field's.
  const covered = new Set(matches.flatMap((match) => [match.parentElement, ...labelsOf(match)]));
  return matches.filter((match) => !covered.has(match));
}

/** What changes a page does not guess among several matches. */
export function onlyOne(matches: Item[], wanted: string, occurrence: number | undefined, plural: string) {
  if (matches.length <= 1 || occurrence) return pick(matches, wanted, occurrence);
  const names = matches.slice(0, 10).map(({ name, role }) => `${role} "${short(name)}"`);
  throw new Error(`"${wanted}" matches ${matches.length} ${plural}: ${names.join(", ")}. Give an occurrence.`);
}

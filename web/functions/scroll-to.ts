import { labelOf, short, visibleElements } from "./elements";
import { bestMatches, pick } from "./matching";
import { show } from "./pointing";
import type { Plan } from "./ready-made";

function find(text: string) {
  const elements = visibleElements();
  const withId = elements.filter(({ id }) => id && `#${id}` === text);
  if (withId.length > 0) return withId;
  const matches = bestMatches(elements, (element) => [labelOf(element)], text);
  // A text is also in every ancestor's text, and a label's text is also its field's.
  const covered = new Set<Element | null>(matches.map(({ parentElement }) => parentElement));
  for (const match of matches) for (const label of (match as HTMLInputElement).labels ?? []) covered.add(label);
  return matches.filter((match) => !covered.has(match));
}

export const plan = ({ text, occurrence }: { text: string; occurrence?: number }): Plan => ({
  async run() {
    const matches = find(text);
    const element = pick(matches, text, occurrence);
    if (!(await show(element))) {
      throw new Error(`The page keeps "${text}" out of sight (match ${occurrence ?? 1} of ${matches.length}).`);
    }
    return { highlighted: short(labelOf(element) || text), matches: matches.length };
  },
});

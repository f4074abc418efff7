import { labelOf, short, visibleElements } from "./elements";
import { bestMatches, OCCURRENCE, pick } from "./matching";
import { show } from "./pointing";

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

export const scrollTo = () => ({
  description: "Scroll the visitor's page to a heading, button, link, field or any other text, and highlight it.",
  parameters: {
    type: "object",
    properties: {
      text: { type: "string", minLength: 1, description: "Words that the visitor can see, or #id" },
      occurrence: OCCURRENCE,
    },
    required: ["text"],
  },
  async handler({ text, occurrence }: { text: string; occurrence?: number }) {
    const matches = find(text);
    const element = pick(matches, text, occurrence);
    if (!(await show(element))) {
      throw new Error(`The page keeps "${text}" out of sight (match ${occurrence ?? 1} of ${matches.length}).`);
    }
    return { highlighted: short(labelOf(element) || text), matches: matches.length };
  },
});

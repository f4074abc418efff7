// A page's text and headings have no refs, but a member can point at them by their words.

import type { Entry, Line, Part } from "../../shared/outline";
import type { JsonObject } from "../ui/json";

type WordsItem = Entry & { occurrence: number };

export const isWords = (item: Entry): item is WordsItem => "occurrence" in item;

/** The arguments that name an item in a call. */
export const targetOf = (item: Entry): JsonObject =>
  isWords(item) ? { text: item.name, occurrence: item.occurrence } : { ref: item.ref };

/** Makes items of them. Their `ref` is only the miniature's, and stays the same from one read to the next. */
export function withWordsAsItems(lines: Line[]): Line[] {
  const seen = new Map<string, number>();
  function asItem(part: Part): Part | WordsItem {
    const name = part.kind === "text" ? part.text : part.name;
    const occurrence = (seen.get(name.toLowerCase()) ?? 0) + 1;
    seen.set(name.toLowerCase(), occurrence);
    const role = part.kind === "text" ? "text" : part.role;
    if (!/[\p{L}\p{N}]/u.test(name) || (part.kind === "entry" && (role !== "heading" || part.ref))) return part;
    return { kind: "entry", role, name, states: [], ref: `${occurrence} ${name}`, occurrence };
  }
  return lines.map((line) => {
    if (line.kind === "row") return { ...line, cells: line.cells.map((parts) => parts.map(asItem)) };
    return line.kind === "text" || line.kind === "entry" ? asItem(line) : line;
  });
}

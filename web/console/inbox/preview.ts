import { renderMarkdown } from "../../shared/markdown";
import type { Author } from "../api/types";

export const writesMarkdown = (author: Author["kind"]) => author === "ai" || author === "flow";

/** A message on one line, without its marks. Line by line, since blocks would run together. */
export function previewText({ author, text }: { author: Author; text: string }): string {
  if (!writesMarkdown(author.kind)) return text;
  const lines = text.split("\n").map((line) => renderMarkdown(line).textContent);
  return lines.join(" ");
}

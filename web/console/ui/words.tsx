import { useEffect, useState } from "react";

const TYPING_PAUSE_MS = 200;

/** The longest search that the server takes. */
export const QUERY_CHARS = 200;

/** What was typed, once the typing pauses. Clearing takes effect at once. */
export function useSettled(typed: string): string {
  const text = typed.trim();
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), text ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [text]);
  return text && settled;
}

function wordsOf(query: string): string[] {
  return query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function hasWords(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  return wordsOf(query).every((word) => lower.includes(word));
}

/** Text with a query's words marked. */
export function Marked({ text, query }: { text: string; query: string }) {
  const words = wordsOf(query).sort((a, b) => b.length - a.length);
  if (words.length === 0) return text;
  return (
    text
      .split(new RegExp(`(${words.join("|")})`, "iu"))
      // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place
      .map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))
  );
}

// Everything that the widget says to a visitor, in the language that the server chose.

import type english from "../../../src/languages/en.json";
import type { Language } from "../protocol";

/** So the type check fails on a string that the languages lack. */
export type Key = keyof typeof english;

let language: Language;
/** For dates and numbers. */
let locale: string;

export function setLanguage(next: Language) {
  language = next;
  // The words are the same across regions, but 5 PM is 17:00 in en-GB.
  locale = navigator.languages.find((tag) => tag.startsWith(`${next.tag}-`) && !tag.includes("@")) ?? next.tag;
}

export const languageTag = () => language?.tag;

/** For a key made from one of the server's codes, not all of which have words. */
export const lookUp = (key: string) => language.strings[key];

export function say(key: Key, values: Record<string, string | number> = {}) {
  return (lookUp(key) ?? key).replace(/\{(\w+)\}/g, (whole, name) => {
    const value = values[name]?.toLocaleString(locale) ?? whole;
    // Isolated, or a Latin name would reorder the sentence around it.
    return language.right_to_left ? `\u2068${value}\u2069` : value;
  });
}

/** A time on another day has its date, since "Friday" could be any. `otherDay` adds to that. */
export function formatTime(timestamp: string | number, otherDay?: Intl.DateTimeFormatOptions) {
  const date = new Date(timestamp);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? {} : ({ month: "short", day: "numeric", ...otherDay } as const);
  return date.toLocaleString(locale, { hour: "numeric", minute: "2-digit", ...day });
}

export function formatSize(bytes: number) {
  const [unit, size] = bytes < 2 ** 20 ? ["kilobyte", Math.ceil(bytes / 2 ** 10)] : ["megabyte", bytes / 2 ** 20];
  return size.toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: 1 });
}

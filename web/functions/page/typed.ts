// Pages repeat what is typed into them: in a preview, an error message or "Results for …". No text leaves the page
// without passing through here.

import { cut, wellFormed } from "../../widget/text";
import { tidy } from "../matching";
import { forTheMoment } from "./moment";
import { isTypedInto } from "./roles";
import { survey } from "./survey";
import { isTag } from "./tree";

/** Stands for what is not read. */
export const BLANK = "•••";
export const NAME_CHARS = 120;

/** A long value is looked for in pieces, since a page may repeat only some of it. */
const PIECE = /\S.{0,38}\S*/g;
const MOST_PIECES = 2_000;
const MOST_SUPPLIED = 200;
/** But not the joiners, which Persian and emoji are spelled with. */
const INVISIBLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}]/gu;
const QUOTE = `["'“”„‘’«»「」]`;

const suppliedValues = new Set<string>();

/** What a caller has filled in is no secret from it, and it needs to see the options that its words bring up. */
export function supplied(value: string) {
  suppliedValues.delete(tidy(value));
  suppliedValues.add(tidy(value));
  for (const oldest of suppliedValues) if (suppliedValues.size > MOST_SUPPLIED) suppliedValues.delete(oldest);
}

export function typedIn(field: Element) {
  if (isTag(field, "input") || isTag(field, "textarea")) return field.value;
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's paragraphs must stay apart.
  return (field as HTMLElement).innerText ?? "";
}

const readable = (text: string) => tidy(text.replace(/\s/g, " ").replace(INVISIBLE, ""));

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** A short or common value is on any page by chance. To blank it there would hide much, and give the value away. */
function patternFor(value: string, isInvalid: boolean) {
  const digits = /^[\d\s().+/-]+$/.test(value) ? value.replace(/\D/g, "") : "";
  // A card or phone number is grouped in other ways.
  if (digits.length >= 7) return [...digits].join(String.raw`[\s()./-]{0,2}`);
  const isWord = /^\p{Cased}+$/u.test(value);
  if (value.length < (isInvalid ? 3 : isWord ? 6 : 4)) return `(?<=${QUOTE} ?)${escaped(value)}(?= ?${QUOTE})`;
  const forms = isWord ? [value] : [value, value.toUpperCase(), value.toLowerCase(), encodeURI(wellFormed(value))];
  const any = [...new Set(forms)].map(escaped).join("|");
  return value.length >= 12 ? any : String.raw`(?<![\p{Cased}\d])(?:${any})(?![\p{Cased}\d])`;
}

function patternsFor(field: Element) {
  const isUntouchable = field.matches("input[type=hidden], input[type=color]");
  const value =
    isUntouchable || !isTypedInto(field) || (field.getAttribute("role") === "spinbutton" && field.localName !== "input")
      ? ""
      : typedIn(field);
  if (!value || suppliedValues.has(tidy(value))) return [];
  const isInvalid = field.matches(":invalid, [aria-invalid=true]");
  const pieces = value.split("\n").flatMap((line) => readable(line).match(PIECE) ?? readable(line));
  return pieces
    .filter(Boolean)
    .map((piece) => ({ length: piece.length, source: patternFor(piece.slice(0, 80), isInvalid) }));
}

export type Censor = (text: string) => string;

/** Knows what the fields hold now, also once they have been emptied. */
export const currentCensor = forTheMoment((): Censor => {
  const patterns = survey().fields.flatMap(patternsFor);
  // The longest first, so that one value inside another leaves nothing of it.
  const sources = [...new Set(patterns.sort((a, b) => b.length - a.length).map(({ source }) => source))];
  const echo = sources.length > 0 && new RegExp(sources.slice(0, MOST_PIECES).join("|"), "gu");
  return (text) => {
    // Queries and fragments often hold tokens.
    const words = readable(text).replace(/(:\/\/[^\s?#]*)[?#]\S+/g, "$1");
    return echo ? words.replace(echo, BLANK).replace(/•••(?: ?•••)+/g, BLANK) : words;
  };
});

export const censored = (text: string) => currentCensor()(text);

/** A name as any result gives it. */
export const told = (name: string, censor = currentCensor()) => cut(censor(name), NAME_CHARS);

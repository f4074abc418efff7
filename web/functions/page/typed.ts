// Pages repeat what is typed into them: in a preview, an error message or "Results for …". No text leaves the page
// without passing through here.

import { cut, wellFormed } from "../../widget/text";
import { tidy } from "../matching";
import { forTheMoment } from "./moment";
import { isTypedInto } from "./roles";
import { holdsSecret } from "./secrets";
import { survey } from "./survey";
import { isTag } from "./tree";

/** Stands for what is not read. */
export const BLANK = "•••";
export const NAME_CHARS = 120;

/** A long value is looked for in pieces, since a page may repeat only some of it. */
const PIECE = /\S.{0,38}\S{0,200}/gu;
const MOST_PIECES = 2_000;
const MOST_SUPPLIED = 200;
/** A longer value could be a list of guesses, of which the page's copy would show the right one as a blank. */
const SUPPLIED_CHARS = 32;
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

const IS_READABLE = /^[!-~]+(?: [!-~]+)*$/;

const readable = (text: string) => (IS_READABLE.test(text) ? text : tidy(tidy(text).replace(INVISIBLE, "")));

export const piecesOf = (value: string) => value.split("\n").flatMap((line) => readable(line).match(PIECE) ?? []);

export const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** A short or common value is on any page by chance. To blank it there would hide much, and give the value away. */
function patternFor(value: string, isInvalid: boolean) {
  const digits = /^[\d\s().+/-]+$/.test(value) ? value.replace(/\D/g, "") : "";
  // A card or phone number is grouped in other ways.
  if (digits.length >= 7) return [...digits].join(String.raw`[\s()./·•–-]{0,3}`);
  const isWord = /^\p{Cased}+$/u.test(value);
  if (value.length < (isInvalid ? 3 : isWord ? 6 : 4)) {
    const quoted = `(?<=${QUOTE} ?)${escaped(value)}(?= ?${QUOTE})`;
    return value.length < 3 ? quoted : `${quoted}|^${escaped(value)}$`;
  }
  const encoded = [encodeURI, encodeURIComponent].map((encode) => encode(wellFormed(value)));
  const forms = [value, ...encoded, ...(isWord ? [] : [value.toUpperCase(), value.toLowerCase()])];
  const any = [...new Set(forms)].map(escaped).join("|");
  return value.length >= 12 ? any : String.raw`(?<![\p{Cased}\d])(?:${any})(?![\p{Cased}\d])`;
}

/** What each field held when it was last seen untouched. Submitting a form marks all its fields as touched. */
const pagesOwn = new WeakMap<Element, string>();

/** What the page itself put in a field, such as the present address, is no secret where the page also prints it. */
function mayBeTyped(field: Element, value: string) {
  if (!isTag(field, "input") && !isTag(field, "textarea")) return true;
  if (holdsSecret(field)) return true;
  // Not by `defaultValue`, which React and Vue keep equal to whatever is typed.
  if (pagesOwn.get(field) === value) return false;
  const touched = ":focus, :disabled, :autofill, :user-valid, :user-invalid";
  if (!CSS.supports("selector(:user-valid)") || field.matches(touched)) return true;
  pagesOwn.set(field, value);
  return false;
}

function secretsIn(field: Element) {
  const value = typedIn(field);
  const isSupplied = suppliedValues.has(tidy(value));
  if (!value || !isTypedInto(field) || (isSupplied && value.length <= SUPPLIED_CHARS)) return [];
  // One part of a date is any small number. A library's hidden copy of a choice was not typed.
  if (field.matches("[role=spinbutton]:not(input), [aria-hidden=true][tabindex='-1']")) return [];
  if (!isSupplied && !mayBeTyped(field, value)) return [];
  const isInvalid = field.matches(":invalid, [aria-invalid=true]");
  return piecesOf(value).map((piece) => ({ piece, isInvalid }));
}

/** The longest first, so that one value inside another leaves nothing of it. */
const held = forTheMoment(() =>
  survey()
    .fields.flatMap(secretsIn)
    .sort((a, b) => b.piece.length - a.piece.length),
);

/** What the visitor may have typed into the fields as they are now. */
export const heldValues = () => [...new Set(held().map(({ piece }) => piece))].slice(0, MOST_PIECES);

export type Censor = (text: string) => string;

/** Knows what the fields hold now, also once they have been emptied. */
export const currentCensor = forTheMoment((): Censor => {
  const sources = [...new Set(held().map(({ piece, isInvalid }) => patternFor(piece, isInvalid)))];
  const echo = sources.length > 0 && new RegExp(sources.slice(0, MOST_PIECES).join("|"), "gu");
  return (text) => {
    // Queries and fragments often hold tokens.
    const words = text.includes("://") ? readable(text).replace(/(:\/\/[^\s?#]*)[?#]\S+/g, "$1") : readable(text);
    return echo ? words.replace(echo, BLANK).replace(/•••(?: ?•••)+/g, BLANK) : words;
  };
});

export const censored = (text: string) => currentCensor()(text);

/** A name as any result gives it. */
export const told = (name: string, censor = currentCensor()) => cut(censor(name), NAME_CHARS);

// Takes out of the page's text what the visitor has typed. An outline looks once, and needs only what the fields hold
// then. A view also sees each keystroke's echo, which may be one letter long, or come after the next keystroke.

import { forTheMoment } from "../functions/page/moment";
import { isTypedInto } from "../functions/page/roles";
import { survey, WIDGET } from "../functions/page/survey";
import { BLANK, censored, escaped, piecesOf, typedIn } from "../functions/page/typed";
import { wellFormed } from "../widget/text";

/** For so long, even one letter is looked for. */
const RECENT_MS = 10_000;
/** After that a shorter value is forgotten, since it is on any page by chance. */
export const KEPT_CHARS = 6;
const MOST_VALUES = 500;

/** With when each was last in a field, oldest first. It outlives a view, or to open another would reveal them. */
const typed = new Map<string, number>();
let listening = new AbortController();
/** The field that was last typed into. An editor or an input mask takes the key itself, and no `input` follows. */
let latest: { field: Element; value: string } | undefined;

function rememberLatest() {
  const value = latest ? typedIn(latest.field) : "";
  if (!latest || value === latest.value) return;
  latest.value = value;
  for (const piece of piecesOf(value).slice(-MOST_VALUES / 2)) {
    typed.delete(piece);
    typed.set(piece, performance.now());
  }
  for (const oldest of typed.keys()) if (typed.size > MOST_VALUES) typed.delete(oldest);
}

function hear(event: Event) {
  const [field] = event.composedPath() as Element[];
  // What they tell the member in the chat, such as an order's number, must stay in sight on the page.
  const isInChat = (event.target as Element).localName === WIDGET;
  if (!event.isTrusted || isInChat || !field?.localName || !isTypedInto(field)) return;
  if (latest?.field !== field) {
    rememberLatest();
    latest = { field, value: event.type === "beforeinput" ? typedIn(field) : "" };
  }
  rememberLatest();
}

/** In the frames that the page has now. To listen twice changes nothing. */
export function listenToFields() {
  const documents = survey().roots.filter((root) => root.nodeType === Node.DOCUMENT_NODE);
  const options = { capture: true, signal: listening.signal };
  for (const root of documents) for (const type of ["beforeinput", "input"]) root.addEventListener(type, hear, options);
}

export function stopListeningToFields() {
  listening.abort();
  listening = new AbortController();
  rememberLatest();
  latest = undefined;
}

/** With any spacing, and as it is written in an address. */
const patternFor = (value: string) =>
  [...new Set([value, encodeURIComponent(wellFormed(value))])].map(escaped).join("|").replaceAll(" ", "\\s+");

/** The longest first. */
export const rememberedValues = forTheMoment(() => {
  rememberLatest();
  const longestFirst = [...typed.keys()].sort((a, b) => b.length - a.length);
  const isStep = (value: string) => longestFirst.some((other) => other !== value && other.startsWith(value));
  for (const [value, at] of typed) {
    if (performance.now() - at > RECENT_MS && (value.length < KEPT_CHARS || isStep(value))) typed.delete(value);
  }
  return longestFirst.filter((value) => typed.has(value));
});

const echo = forTheMoment(() => {
  const any = rememberedValues().map(patternFor);
  return any.length > 0 && new RegExp(String.raw`(?<![\p{Cased}\d])(?:${any.join("|")})(?![\p{Cased}\d])`, "giu");
});

export function withoutEchoes(text: string) {
  const pattern = echo();
  return pattern ? text.replace(pattern, BLANK) : text;
}

/** A text of the page as it may leave. Its spaces are part of the layout, and stay where they can. */
export function wordsOf(text: string) {
  if (!text.trim()) return text;
  const words = censored(text);
  if (!words.includes(BLANK) && !/:\/\/\S*[?#]/.test(text)) return withoutEchoes(text);
  const [before, after] = [text.length - text.trimStart().length, text.trimEnd().length];
  return text.slice(0, before) + withoutEchoes(words) + text.slice(after);
}

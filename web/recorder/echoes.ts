// Takes out of the page's text what the visitor has typed. An outline looks once, and needs only what the fields hold
// then. A view also sees each keystroke's echo, which may be one letter long, or come after the next keystroke.

import { forTheMoment } from "../functions/page/moment";
import { isTypedInto } from "../functions/page/roles";
import { survey, WIDGET } from "../functions/page/survey";
import { BLANK, censored, escaped, piecesOf, typedIn } from "../functions/page/typed";

/** For so long, even one letter is looked for. */
const RECENT_MS = 10_000;
/** After that a shorter value is forgotten, since it is on any page by chance. */
const KEPT_CHARS = 6;
const MOST_VALUES = 500;

/** With when each was last in a field, oldest first. */
const typed = new Map<string, number>();
let listening = new AbortController();

function remember(event: Event) {
  const [field] = event.composedPath() as Element[];
  // What they tell the member in the chat, such as an order's number, must stay in sight on the page.
  const isInChat = (event.target as Element).localName === WIDGET;
  if (!event.isTrusted || isInChat || !field?.localName || !isTypedInto(field)) return;
  for (const piece of piecesOf(typedIn(field)).slice(-MOST_VALUES / 2)) {
    typed.delete(piece);
    typed.set(piece, performance.now());
  }
  for (const oldest of typed.keys()) if (typed.size > MOST_VALUES) typed.delete(oldest);
}

/** In the frames that the page has now. To listen twice changes nothing. */
export function listenToFields() {
  const documents = survey().roots.filter((root) => root.nodeType === Node.DOCUMENT_NODE);
  for (const root of documents) root.addEventListener("input", remember, { capture: true, signal: listening.signal });
}

export function forgetFields() {
  listening.abort();
  listening = new AbortController();
  typed.clear();
}

const echo = forTheMoment(() => {
  const longestFirst = [...typed.keys()].sort((a, b) => b.length - a.length);
  const isStep = (value: string) => longestFirst.some((other) => other !== value && other.startsWith(value));
  for (const [value, at] of typed) {
    if (performance.now() - at > RECENT_MS && (value.length < KEPT_CHARS || isStep(value))) typed.delete(value);
  }
  const any = longestFirst.filter((value) => typed.has(value)).map(escaped);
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

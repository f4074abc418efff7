// The Markdown within one line: code, links and emphasis. What is not plainly markup stays as it was written.
// `src/flows/template/escape.rs` escapes values for these rules.

import { type Content, create, fill, fragment } from "./dom";
import { ADDRESS, link } from "./links";

/** Those that stand for markup or a space. Decoding every name would take an HTML parser. */
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\xa0" };

// No rule scans far past the next place where it could start again, which keeps the work linear.
const TOKEN = new RegExp(
  [
    /\\[!-/:-@[-`{-~]/,
    /(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/,
    /!?\[((?:\\.|[^[\]\\]|\[[^[\]\\]*\])*)\]\( ?<?((?:https?:\/\/|mailto:|tel:|sms:|www\.|\/)(?:[^()]|\([^()]*\))*)\)/,
    /<(https?:\/\/[^\s<>]+)>/,
    ADDRESS,
    /(<br ?\/?>)/,
    // A name in code, such as __init__.
    /\b__[a-z]+__\b/,
    /(\*+|_+|~+)/,
  ]
    .map((rule) => rule.source)
    .join("|"),
  "gu",
);

const decode = (text: string) =>
  text.replace(
    /\\([!-/:-@[-`{-~])|&(?:(amp|lt|gt|quot|apos|nbsp)|#(\d{1,6}|x[\da-f]{1,5}));/gi,
    (whole, escaped, name, number) =>
      escaped ?? (number ? String.fromCodePoint(Number(`0${number}`)) : (ENTITIES[name] ?? whole)),
  );

function labelledLink(label: string, target: string, origin?: string) {
  const [, written = "", quoted] = decode(target.trim()).match(/^(.*?)>?(?: ["'](.*))?$/s) ?? [];
  const content = spans(label);
  for (const inner of content.querySelectorAll("a")) inner.replaceWith(inner.textContent);
  if (written[0] === "/" && !origin) return fragment([content, ` (${decode(target)})`]);
  const href = written[0] === "/" ? origin + written : written.replace(/^www/, "https://www");
  const anchor = link(href, label.trim() ? content : written);
  // A computer may have nothing to call or write with, and its user then needs the number or the address.
  const title = quoted?.replace(/["']$/, "") ?? written.match(/^(?:mailto|tel|sms):([^?]*)/)?.[1];
  if (title) anchor.title = title;
  return anchor;
}

/**
 * Looser than CommonMark beside punctuation, since `**「重要」**です` has no spaces, and stricter within words, where
 * marks are sums, names and masks: `2*3*4`, `order_id`, `j***@example.com`, `***-**-1234`.
 */
function rolesOf(marks: string, before = " ", after = " ") {
  const underscores = marks[0] === "_";
  const word = underscores ? /[\p{L}\p{Nd}]/u : /[\p{Cased}\p{Nd}]/u;
  const isWithinWord = word.test(before) && (underscores || after < "\x7f" || word.test(after));
  return {
    opens: /\S/.test(after) && !isWithinWord && marks + after !== "***-",
    closes: /\S/.test(before) && !(word.test(after) && (underscores || marks === "*")),
  };
}

/** A link to a path leads to `origin`. Without one, the path is shown. */
export function spans(text: string, origin?: string): DocumentFragment {
  const nodes: Content[] = [];
  /** Where in `nodes` each mark waits for its partner. With one place each, emphasis cannot nest deeply. */
  const waiting = new Map<string, number>();

  function emphasize(marks: string, { opens, closes }: ReturnType<typeof rolesOf>) {
    const parts = marks.length === 3 ? [marks.slice(2), marks.slice(1)] : [marks];
    // The inner one closes first.
    if (closes) parts.sort((a, b) => (waiting.get(b) ?? -1) - (waiting.get(a) ?? -1));
    for (const mark of parts) {
      const start = waiting.get(mark);
      if (closes && start !== undefined) {
        for (const [other, at] of waiting) if (at >= start) waiting.delete(other);
        nodes.push(fill(create(mark === "~~" ? "s" : mark[1] ? "strong" : "em"), nodes.splice(start).slice(1)));
      } else {
        if (opens) waiting.set(mark, nodes.length);
        nodes.push(mark);
      }
    }
  }

  let done = 0;
  for (const match of text.matchAll(TOKEN)) {
    const [whole, , code, label = "", target, bracketed, address = bracketed, lineBreak, marks = ""] = match;
    nodes.push(decode(text.slice(done, match.index)));
    done = match.index + whole.length;
    if (code) nodes.push(create("code", code));
    else if (target) nodes.push(labelledLink(label, target, origin));
    else if (address) nodes.push(link(decode(address)));
    else if (lineBreak) nodes.push(create("br"));
    else if (/^(?:[*_]{1,3}|~~)$/.test(marks)) emphasize(marks, rolesOf(marks, text[match.index - 1], text[done]));
    else nodes.push(decode(whole));
  }
  const content = fragment([...nodes, decode(text.slice(done))]);
  content.normalize();
  return content;
}

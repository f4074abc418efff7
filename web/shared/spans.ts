// The Markdown within one line: code, links and emphasis. What is not plainly markup stays as it was written.
// `src/flows/template/escape.rs` escapes values for these rules.

import { ADDRESS, link } from "./links";

/** Decoding every name would take an HTML parser, which Trusted Types refuse. */
const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  nbsp: "\xa0",
  ndash: "–",
  mdash: "—",
  hellip: "…",
  rsquo: "’",
  rarr: "→",
  times: "×",
  copy: "©",
  reg: "®",
  trade: "™",
  euro: "€",
  pound: "£",
};
const ESCAPED = /\\[!-/:-@[-`{-~]/;
const ENCODED = new RegExp(
  `${ESCAPED.source}|&(?:${Object.keys(ENTITIES).join("|")}|#\\d{1,6}|#x[\\da-fA-F]{1,5});`,
  "g",
);

// No rule scans far past the next place where it could start again, which keeps the work linear.
const TOKEN = new RegExp(
  [
    ESCAPED.source,
    /(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/.source,
    /!?\[((?:\\.|[^[\]\\]|\[[^[\]\\]*\])*)\]\( ?<?((?:https?:\/\/|mailto:|tel:|sms:|www\.|\/)(?:[^()]|\([^()]*\))*)\)/
      .source,
    `<(https?://[^\\s<>]+)>|(${ADDRESS})`,
    /(<br ?\/?>)/.source,
    // A name in code, such as __init__.
    /\b__[a-z]+__\b/.source,
    /(\*+|_+|~+)/.source,
  ].join("|"),
  "gu",
);

const decode = (text: string) =>
  text.replace(ENCODED, (code) => {
    if (code[0] === "\\") return code.slice(1);
    return ENTITIES[code.slice(1, -1)] ?? String.fromCodePoint(Number(`0${code.slice(2, -1)}`));
  });

function wrap(tag: string, children: (Node | string)[]) {
  const element = document.createElement(tag);
  for (const child of children) element.append(child);
  return element;
}

function labelledLink(label: string, target: string, origin?: string) {
  const [, written = "", quoted] = decode(target.trim()).match(/^(.*?)>?(?: ["'](.*))?$/s) ?? [];
  const content = spans(label);
  for (const inner of content.querySelectorAll("a")) inner.replaceWith(inner.textContent);
  if (written[0] === "/" && !origin) return wrap("span", [content, ` (${decode(target)})`]);
  const href = written[0] === "/" ? origin + written : written.replace(/^www/, "https://www");
  const anchor = link(href, label.trim() ? content : written);
  // A computer may have nothing to call or write with, and its user then needs the number or the address.
  const title = quoted?.replace(/["']$/, "") ?? written.match(/^(?:mailto|tel|sms):([^?]*)/)?.[1];
  if (title) anchor.title = title;
  return anchor;
}

const SPACED_WORD = /[\p{Cased}\d]/u;
const ANY_WORD = /[\p{L}\p{N}]/u;

/**
 * Looser than CommonMark beside punctuation, since `**「重要」**です` has no spaces, and stricter within words, where
 * marks are sums, names and masks: `2*3*4`, `order_id`, `j***@example.com`, `***-**-1234`.
 */
function rolesOf(marks: string, before = " ", after = " ") {
  const underscores = marks[0] === "_";
  const word = underscores ? ANY_WORD : SPACED_WORD;
  const isWithinWord = word.test(before) && (underscores || after < "\x7f" || word.test(after));
  return {
    opens: /\S/.test(after) && !isWithinWord && marks + after !== "***-",
    closes: /\S/.test(before) && !(word.test(after) && (underscores || marks === "*")),
  };
}

/** A link to a path leads to `origin`. Without one, the path is shown. */
export function spans(text: string, origin?: string): DocumentFragment {
  const nodes: (Node | string)[] = [];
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
        nodes.push(wrap(mark === "~~" ? "s" : mark[1] ? "strong" : "em", nodes.splice(start).slice(1)));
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
    if (code) nodes.push(wrap("code", [code]));
    else if (target) nodes.push(labelledLink(label, target, origin));
    else if (address) nodes.push(link(decode(address), decode(address)));
    else if (lineBreak) nodes.push(wrap("br", []));
    else if (/^(?:[*_]{1,3}|~~)$/.test(marks)) emphasize(marks, rolesOf(marks, text[match.index - 1], text[done]));
    else nodes.push(decode(whole));
  }
  const fragment = document.createDocumentFragment();
  for (const node of [...nodes, decode(text.slice(done))]) fragment.append(node);
  fragment.normalize();
  return fragment;
}

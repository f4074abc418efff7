// Text that runs both ways. Left alone, a browser goes by a paragraph's first letter, and among Arabic or Hebrew words
// it reverses the groups of a phone number.

import { type Content, create, fragment } from "./dom";

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
/** Words of left-to-right scripts and numbers, with the signs before, between and after them. */
const RUN =
  /((?:[+#@$]|(?<!\p{L})\/)?(?:[\p{Cased}\p{Nd}]|\(\+?\p{Nd}+\))(?:[-.,:/@_'+#&=?%]?[\p{Cased}\p{Nd}]|[ \xa0]\+?[\p{Cased}\p{Nd}]| ?\(\p{Nd}+\))*(?:[+#/]+(?!\p{L}))?)/u;
/** The runs that a browser gets right: Latin words, and one number or a range, which is read from the right. */
const NEEDS_NO_HELP = /^\p{Cased}.*(?<![+#/])$|^\p{Nd}+$|^(?:\p{Nd}{1,3}(?:[:.,]\p{Nd}+)?(?:-(?!$)|$)){1,2}$/u;

/** By most of the words. Latin names are common in Arabic and the reverse is rare, so a third is enough. */
function directionOf(text: string) {
  const words = text.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  const count = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return count > 0 && count * 3 >= words.length ? "rtl" : "ltr";
}

/** A `<bdi>` would still reverse groups of Arabic digits. */
function isolateRuns(text: Text) {
  const isolate = (run: string) => Object.assign(create("bdo", run), { dir: "ltr" });
  const parts = text.data
    .split(RUN)
    .map((part, index) => (index % 2 && !NEEDS_NO_HELP.test(part) ? isolate(part) : part));
  text.replaceWith(fragment(parts));
}

/** The words of neighbouring cells, items and lines stay apart. */
const wordsIn = (node: Node): string => node.nodeValue ?? [...node.childNodes].map(wordsIn).join(" ");

function direct(parent: Node, isBlock: boolean) {
  for (const node of [...parent.childNodes]) {
    if (node instanceof Text) isolateRuns(node);
    if (!(node instanceof HTMLElement)) continue;
    if (node.matches("pre, code") || (node.matches("a") && !RIGHT_TO_LEFT.test(node.textContent))) node.dir = "ltr";
    else {
      if (isBlock) node.dir = directionOf(wordsIn(node));
      direct(node, false);
    }
  }
}

/** Gives each of these blocks its own direction, and keeps what runs the other way inside it in order. */
export function directBlocks(blocks: DocumentFragment) {
  if (RIGHT_TO_LEFT.test(blocks.textContent)) direct(blocks, true);
  return blocks;
}

/** Text as it was typed, for a place that keeps line breaks. Each line has its own direction. */
export function directLines(text: string, render = (line: string): Content => line) {
  if (!RIGHT_TO_LEFT.test(text)) return render(text);
  return directBlocks(fragment(text.split(/(?<=\n)/).map((line) => create("div", render(line)))));
}

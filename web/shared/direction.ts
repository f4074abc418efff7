// Text that runs both ways. Left alone, a browser goes by a paragraph's first letter, and among Arabic or Hebrew words
// it reverses the groups of a phone number.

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
  const parts = document.createDocumentFragment();
  text.data.split(RUN).forEach((part, index) => {
    if (index % 2 === 0 || NEEDS_NO_HELP.test(part)) parts.append(part);
    else parts.append(Object.assign(document.createElement("bdo"), { dir: "ltr", textContent: part }));
  });
  text.replaceWith(parts);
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
export function directLines(text: string, render = (line: string): Node | string => line) {
  const fragment = document.createDocumentFragment();
  if (!RIGHT_TO_LEFT.test(text)) fragment.append(render(text));
  else
    for (const line of text.split(/(?<=\n)/)) fragment.appendChild(document.createElement("div")).append(render(line));
  return directBlocks(fragment);
}

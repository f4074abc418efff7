// Addresses in running text, and the links that messages may have.

/** Scripts in which the next word follows an address with no space. Hiragana, which mostly joins words, is apart. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Kana}\\p{sc=Hang}\\p{sc=Thai}ー";
const CHARACTER = `(?![${UNSPACED}\\p{sc=Hira}])[-\\p{L}\\p{M}\\p{N}_.~:/?#@!$&'*+,;=%|–]`;

/** It ends before the punctuation of its sentence, a bracket that it did not open, or words of an unspaced script. */
export const ADDRESS = `https?://(?:${[
  CHARACTER,
  `\\((?:${CHARACTER})*\\)|\\[\\w*\\]`,
  // What Markdown has escaped.
  "\\\\[_*[\\]|~&]",
  // Unspaced words count where they are a whole part of the address.
  `(?<=[/=#])(?:[${UNSPACED}\\p{sc=Hira}]+(?=[/?]|\\.[a-z])|(?<!//[^/]+/)[${UNSPACED}]+)`,
].join("|")})+(?<![.,:;!?'*~|\\]–])`;

const ADDRESSES = new RegExp(`(${ADDRESS})`, "u");

export function link(href: string, label: Node | string) {
  const anchor = document.createElement("a");
  anchor.append(label);
  return Object.assign(anchor, { href, target: "_blank", rel: "noopener noreferrer nofollow" });
}

/** Text exactly as it was typed, with its addresses as links. */
export function withLinks(text: string) {
  const fragment = document.createDocumentFragment();
  text.split(ADDRESSES).forEach((part, index) => {
    fragment.append(index % 2 ? link(part, part) : part);
  });
  return fragment;
}

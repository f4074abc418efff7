// Addresses in running text, and the links that messages may have.

import { type Content, create, fragment } from "./dom";

/** Scripts in which the next word follows an address with no space. Hiragana, which mostly joins words, is apart. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Kana}\\p{sc=Hang}\\p{sc=Thai}ー";
const CHARACTER = `(?![${UNSPACED}\\p{sc=Hira}])[-\\p{L}\\p{M}\\p{N}_.~:/?#@!$&'*+,;=%|–]`;

/** It ends before the punctuation of its sentence, a bracket that it did not open, or words of an unspaced script. */
export const ADDRESS = new RegExp(
  `(https?://(?:${[
    CHARACTER,
    `\\((?:${CHARACTER})*\\)|\\[\\w*\\]`,
    // What Markdown has escaped.
    "\\\\[_*[\\]|~&]",
    // Unspaced words count where they are a whole part of the address.
    `(?<=[/=#])(?:[${UNSPACED}\\p{sc=Hira}]+(?=[/?]|\\.[a-z])|(?<!//[^/]+/)[${UNSPACED}]+)`,
  ].join("|")})+(?<![.,:;!?'*~|\\]–]))`,
  "u",
);

export const link = (href: string, label: Content = href) =>
  Object.assign(create("a", label), { href, target: "_blank", rel: "noopener noreferrer nofollow" });

/** Text exactly as it was typed, with its addresses as links. */
export const withLinks = (text: string) =>
  fragment(text.split(ADDRESS).map((part, index) => (index % 2 ? link(part) : part)));

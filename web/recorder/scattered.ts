// A page may repeat a typed value in parts, such as one element for each group of a card's number. No part is the value,
// so each is read together with the texts around it, by their letters and digits alone.

import { forTheMoment } from "../functions/page/moment";
import { heldValues } from "../functions/page/typed";
import { KEPT_CHARS, rememberedValues } from "./echoes";
import { isReadable, mayLeave } from "./kinds";

/** Markup may put several texts of spaces between two letters. */
const TEXTS_PER_CHAR = 4;

const squeezed = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

const sought = forTheMoment(() => {
  const held = heldValues().map(squeezed);
  const all = [...rememberedValues().map(squeezed), ...held.filter(({ length }) => length >= KEPT_CHARS)];
  const values = [...new Set(all)].filter(({ length }) => length > 1);
  return { values, reach: values.reduce((most, { length }) => Math.max(most, length), 0) };
});

const known = forTheMoment(() => new Map<Text, string>());

/** None for a text that is not sent. A caller could otherwise guess it, by whether its neighbour turns blank. */
function lettersOf(text: Text) {
  const letters = known().get(text) ?? (mayLeave(text) && isReadable(text) ? squeezed(text.data) : "");
  known().set(text, letters);
  return letters;
}

function beside(text: Text, step: "previousNode" | "nextNode", reach: number) {
  const walker = text.ownerDocument.createTreeWalker(text.getRootNode(), NodeFilter.SHOW_TEXT);
  walker.currentNode = text;
  let found = "";
  for (let left = reach * TEXTS_PER_CHAR; left > 0 && found.length < reach && walker[step](); left--) {
    const more = lettersOf(walker.currentNode as Text);
    found = step === "nextNode" ? found + more.slice(0, reach) : more.slice(-reach) + found;
  }
  return found;
}

/** Whether a typed value runs from this text into another. */
export function hasPartOfEcho(text: Text) {
  const { values, reach } = sought();
  const own = reach > 0 ? lettersOf(text) : "";
  if (!own) return false;
  const before = beside(text, "previousNode", reach);
  const all = before + own + beside(text, "nextNode", reach);
  const [start, end] = [before.length, before.length + own.length];
  return values.some((value) => {
    for (let from = all.indexOf(value); from >= 0 && from < end; from = all.indexOf(value, from + 1)) {
      const to = from + value.length;
      // A short value spans two texts by chance, but seldom takes in all of one.
      const counts = value.length >= KEPT_CHARS ? to > start : from <= start && to >= end;
      if (counts && (from < start || to > end)) return true;
    }
    return false;
  });
}

// What elements are called, and what they say. This follows the accessible name computation, except that it never takes
// the value of a field, nor anything private. These are the page's raw words: `typed.ts` has the last say on them.

import { tidy } from "../matching";
import { hasBoxInSight, isShownIfUnfolded, isTextShown, isVisible, type Sight, sightOf } from "./sight";
import { labelsOf } from "./survey";
import { childrenOf, isElement, isTag, isText, namedBy } from "./tree";

/** No more is gathered for a name, so that nested elements cost no more than their number. */
const GATHERED_CHARS = 400;

const NOT_WORDS = new Set(["script", "style", "noscript", "template", "select", "iframe", "desc"]);
/** Their content is a value, or items with names of their own. */
const NOT_PART_OF_A_NAME = new Set(["combobox", "listbox", "slider", "menu"]);
const NOT_NAMED_BY_CONTENT = new Set(
  (
    "combobox listbox slider menu dialog alertdialog tree table grid treegrid form navigation group radiogroup region " +
    "frame progressbar"
  ).split(" "),
);

const isOffLimits = (sight: Sight) => sight.private || sight.typedInto || NOT_WORDS.has(sight.tag);

/** Joins what `read` makes of each child, with a space where the page breaks the line. */
function gather(sight: Sight, limit: number, readText: (text: Text) => string, read: (child: Sight) => string) {
  let words = "";
  for (const child of childrenOf(sight.element)) {
    if (words.length > limit) break;
    if (isText(child)) words += child.data.trim() ? readText(child) : " ";
    else if (isElement(child)) {
      const inner = sightOf(child, sight);
      const isInline =
        (inner.display === "inline" || inner.display === "contents") && !/^(br|img|svg)$/.test(inner.tag);
      const gap = isInline ? "" : " ";
      words += gap + (isOffLimits(inner) ? "" : read(inner)) + gap;
    }
  }
  return words.replace(/\s+/g, " ");
}

function shownWords(sight: Sight, limit: number): string {
  if (sight.gone || sight.faint) return "";
  if (sight.tag === "img") return hasBoxInSight(sight) ? attribute(sight, "alt") : "";
  const takesFolded = limit === Infinity && isShownIfUnfolded(sight);
  const readText = (text: Text) => (takesFolded || isTextShown(text, sight) ? text.data : "");
  const read = () => gather(sight, limit, readText, (child) => shownWords(child, limit));
  if (limit !== Infinity) return read();
  // A search asks this of every element, and so of each text once for each of its ancestors.
  sight.allWords ??= read();
  return sight.allWords;
}

/** The text that the visitor sees in an element. With no limit it is for searching, and takes in what is folded. */
export function wordingOf(element: Element, limit = GATHERED_CHARS) {
  const sight = sightOf(element);
  return isOffLimits(sight) ? "" : shownWords(sight, limit).trim();
}

const attribute = ({ element, attributes }: Sight, name: string) =>
  attributes.includes(name) ? (element.getAttribute(name)?.trim() ?? "") : "";

const isHidden = (sight: Sight) => sight.display === "none" || !isVisible(sight);

/** `named` is the element whose name is being made. A label that is hidden as a whole still counts. */
function spokenContent(sight: Sight, named: Sight, evenHidden: boolean): string {
  const readText = (text: Text) => (evenHidden || !isHidden(sight) ? text.data : "");
  return gather(sight, GATHERED_CHARS, readText, (child) => {
    const { tag, role } = child;
    if (child === named || tag === "input" || attribute(child, "aria-hidden") === "true") return "";
    if (tag === "title") return child.element.textContent ?? "";
    if (!evenHidden && isHidden(child)) return "";
    if (NOT_PART_OF_A_NAME.has(role) || (role === "group" && named.role === "treeitem")) return "";
    const own = attribute(child, "aria-label") || attribute(child, "alt");
    return own ? ` ${own} ` : spokenContent(child, named, evenHidden) || attribute(child, "title");
  });
}

function spokenLabel(label: Sight, named: Sight) {
  // Libraries label a select by its own value too. A name that changed with each choice would end its ref.
  if (label === named) {
    if (isOffLimits(label) || NOT_NAMED_BY_CONTENT.has(label.role)) return attribute(label, "aria-label");
  } else {
    if (isOffLimits(label) || label.tag === "input" || NOT_PART_OF_A_NAME.has(label.role)) return "";
    if (attribute(named, "aria-haspopup") === "listbox" && named.element.contains(label.element)) return "";
  }
  const evenHidden = label.gone || !isVisible(label);
  return attribute(label, "aria-label") || attribute(label, "alt") || spokenContent(label, named, evenHidden);
}

const spokenLabels = (labels: Element[], named: Sight) =>
  labels.length > 0
    ? labels
        .map((label) => spokenLabel(sightOf(label), named))
        .join(" ")
        .trim()
    : "";

function nativeLabelsOf({ element, tag }: Sight) {
  if (tag !== "fieldset" && tag !== "table") return labelsOf(element);
  return [element.querySelector(":scope > :is(legend, caption)") ?? []].flat();
}

function nativeName(sight: Sight) {
  const { element } = sight;
  if (!isTag(element, "input") || element.type === "image") return attribute(sight, "alt");
  if (element.type === "submit") return element.value || "Submit";
  if (element.type === "reset") return element.value || "Reset";
  return element.type === "button" ? element.value : "";
}

function contentName(sight: Sight) {
  if (sight.tag === "option") return (sight.element as HTMLOptionElement).label;
  if (isOffLimits(sight) || NOT_NAMED_BY_CONTENT.has(sight.role)) return "";
  // A button whose only words are hidden from screen readers still has them for the visitor.
  return spokenContent(sight, sight, sight.gone).trim() || wordingOf(sight.element);
}

export function nameOf(element: Element) {
  const sight = sightOf(element);
  if (sight.private || sight.parent?.typedInto) return "";
  sight.name ??= tidy(
    (sight.attributes.includes("aria-labelledby") && spokenLabels(namedBy(element, "aria-labelledby"), sight)) ||
      attribute(sight, "aria-label") ||
      spokenLabels(nativeLabelsOf(sight), sight) ||
      nativeName(sight) ||
      contentName(sight) ||
      attribute(sight, "title") ||
      attribute(sight, "placeholder") ||
      attribute(sight, "aria-placeholder"),
  );
  return sight.name;
}

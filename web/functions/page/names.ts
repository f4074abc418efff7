// What elements are called, and what they say. This follows the accessible name computation, except that it never takes
// the value of a field, nor anything private. These are the page's raw words: `typed.ts` has the last say on them.

import { tidy } from "../matching";
import { forTheMoment } from "./moment";
import { isTypedInto, roleOf } from "./roles";
import { hasBoxInSight, isShownIfUnfolded, isTextShown, type Sight, sightOf } from "./sight";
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

const insideFields = forTheMoment(() => new Map<Sight, boolean>());

function isInField(sight: Sight | undefined): boolean {
  if (!sight) return false;
  let known = insideFields().get(sight);
  if (known === undefined) {
    known = isTypedInto(sight.element) || isInField(sight.parent);
    insideFields().set(sight, known);
  }
  return known;
}

const isOffLimits = (sight: Sight) => sight.private || NOT_WORDS.has(sight.element.localName) || isInField(sight);

/** Joins what `read` makes of each child, with a space where the page breaks the line. */
function gather(sight: Sight, limit: number, readText: (text: Text) => string, read: (child: Sight) => string) {
  let words = "";
  for (const child of childrenOf(sight.element)) {
    if (words.length > limit) break;
    if (isText(child)) words += child.data.trim() ? readText(child) : " ";
    else if (isElement(child)) {
      const inner = sightOf(child, sight);
      const isInline =
        (inner.display === "inline" || inner.display === "contents") && !/^(br|img|svg)$/.test(child.localName);
      const gap = isInline ? "" : " ";
      words += gap + (isOffLimits(inner) ? "" : read(inner)) + gap;
    }
  }
  return words.replace(/\s+/g, " ");
}

function shownWords(sight: Sight, limit: number): string {
  if (sight.gone || sight.faint) return "";
  if (isTag(sight.element, "img")) return hasBoxInSight(sight) ? sight.element.alt : "";
  const takesFolded = limit === Infinity && isShownIfUnfolded(sight);
  const readText = (text: Text) => (takesFolded || isTextShown(text, sight) ? text.data : "");
  return gather(sight, limit, readText, (child) => shownWords(child, limit));
}

/** The text that the visitor sees in an element. With no limit it is for searching, and takes in what is folded. */
export function wordingOf(element: Element, limit = GATHERED_CHARS) {
  const sight = sightOf(element);
  return isOffLimits(sight) ? "" : shownWords(sight, limit).trim();
}

const attribute = (element: Element, name: string) => element.getAttribute(name)?.trim() ?? "";

/** `named` is the element whose name is being made. A label that is hidden as a whole still counts. */
function spokenContent(sight: Sight, named: Element, evenHidden: boolean): string {
  const isHidden = ({ display, style }: Sight) => display === "none" || style.visibility !== "visible";
  const readText = (text: Text) => (evenHidden || !isHidden(sight) ? text.data : "");
  return gather(sight, GATHERED_CHARS, readText, (child) => {
    const { element } = child;
    if (element === named || element.getAttribute("aria-hidden") === "true") return "";
    if (element.localName === "title") return element.textContent ?? "";
    if (!evenHidden && isHidden(child)) return "";
    const role = roleOf(element);
    if (NOT_PART_OF_A_NAME.has(role) || (role === "group" && roleOf(named) === "treeitem")) return "";
    if (element.localName === "input") return "";
    const own = attribute(element, "aria-label") || attribute(element, "alt");
    return own ? ` ${own} ` : spokenContent(child, named, evenHidden) || attribute(element, "title");
  });
}

function spokenLabel(label: Element, named: Element) {
  const sight = sightOf(label);
  // Libraries label a select by its own value too. A name that changed with each choice would end its ref.
  if (label === named && NOT_NAMED_BY_CONTENT.has(roleOf(named))) return attribute(label, "aria-label");
  if (isOffLimits(sight)) return label === named ? attribute(label, "aria-label") : "";
  if (label !== named && (label.localName === "input" || NOT_PART_OF_A_NAME.has(roleOf(label)))) return "";
  const isValue = named.contains(label) && label !== named && named.hasAttribute("aria-haspopup");
  if (isValue && named.getAttribute("aria-haspopup") === "listbox") return "";
  const evenHidden = sight.gone || sight.style.visibility !== "visible";
  return attribute(label, "aria-label") || attribute(label, "alt") || spokenContent(sight, named, evenHidden);
}

function captionOf(element: Element) {
  const tag = element.localName === "fieldset" ? "legend" : element.localName === "table" && "caption";
  return tag ? childrenOf(element).filter((child) => isElement(child) && child.localName === tag) : [];
}

function nativeName(element: Element) {
  if (!isTag(element, "input")) return attribute(element, "alt");
  if (element.type === "image") return element.alt;
  if (element.type === "submit") return element.value || "Submit";
  if (element.type === "reset") return element.value || "Reset";
  return element.type === "button" ? element.value : "";
}

function contentName(element: Element, sight: Sight) {
  if (isTag(element, "option")) return element.label;
  if (isOffLimits(sight) || NOT_NAMED_BY_CONTENT.has(roleOf(element))) return "";
  // A button whose only words are hidden from screen readers still has them for the visitor.
  return spokenContent(sight, element, sight.gone).trim() || wordingOf(element);
}

export function nameOf(element: Element) {
  const sight = sightOf(element);
  if (sight.private || isInField(sight.parent)) return "";
  const from = (labels: Node[]) => tidy(labels.map((label) => spokenLabel(label as Element, element)).join(" "));
  return tidy(
    from(namedBy(element, "aria-labelledby")) ||
      attribute(element, "aria-label") ||
      from([...labelsOf(element), ...captionOf(element)]) ||
      nativeName(element) ||
      contentName(element, sight) ||
      attribute(element, "title") ||
      attribute(element, "placeholder") ||
      attribute(element, "aria-placeholder"),
  );
}

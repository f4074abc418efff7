// Rebuilds the visitor's nodes from the parts that are known to be harmless. The sandbox and the policy stop scripts and
// loads by themselves. This stops what they let through: early connections, a taken focus, and endless work.

import { type attributes, NodeType, type serializedNodeWithId } from "@rrweb/types";
import { BLANK_ATTRIBUTE } from "../shared/view";
import { MOST_DEPTH, MOST_FRAMES, MOST_NODES, MOST_RULES, Refusal, TOO_DEEP, TOO_LARGE } from "./bounds";

/** What a visitor sent. Nothing about it is known. */
export type Sent = Record<string, unknown>;

export const objectOf = (value: unknown) => (typeof value === "object" && value !== null ? (value as Sent) : {});
export const objectsOf = (value: unknown) => (Array.isArray(value) ? value.map(objectOf) : []);
export const numberOf = (value: unknown) => (typeof value === "number" && Number.isFinite(value) ? value : 0);
export const textOf = (value: unknown) => (typeof value === "string" ? value : "");

/** These become a `template`, which draws nothing and keeps its place among its siblings. */
const UNDRAWN = /^(script|meta|base|frame|frameset|track|filter|animate\w*|set|discard|geolocation|permission)$/;
/** These become a labelled picture of the same size. */
const BLANKED = /^(canvas|video|audio|object|embed|fencedframe|portal|model)$/;
const NO_PICTURE = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";

const NEVER =
  /^(on|rr_|form|attribution|browsingtopics|sharedstorage)|^(action|autofocus|is|ping|srcdoc|target|usemap)$|:base$/;
const ONLY = new Map([
  ["iframe", /^(id|class|style|width|height|hidden|frameborder|scrolling|data-.*)$/],
  ["link", /^(rel|href|media|disabled|_csstext)$/],
]);
const ON_A_BLANK = /^(id|class|style|width|height|hidden|data-.*)$/;
/** A name on one of these hides the property of that name on its form or document, such as `parentNode`. */
const NAMED = /^(form|img|iframe|input|button|select|textarea|fieldset|output)$/;

/** rrweb would open such a dialog in a way that takes the member's focus. */
export const MODAL = "data-pagehand-modal";

export function cssOf(value: unknown): string {
  const css = textOf(value);
  if (css.split("{", MOST_RULES + 1).length > MOST_RULES) throw new Refusal("a stylesheet has too many rules");
  return css;
}

/** The attribute's value, or null to leave it out. */
function cleanValue(tag: string, name: string, value: string): string | null {
  if (name === "_csstext") return cssOf(value);
  if (tag === "link" && name === "rel")
    return /\bstylesheet\b/i.test(value) && !/alternate/i.test(value) ? "stylesheet" : null;
  if (name === "href" || name.endsWith(":href")) {
    if (tag === "link" || tag === "image") return value;
    // Stylesheets ask whether a link has one.
    return /^#[^%\s]*$/.test(value) ? value : "#";
  }
  const hides = (name === "name" || name === "id") && (value in HTMLFormElement.prototype || value in document);
  return hides && NAMED.test(tag) ? null : value;
}

/** `blank` says that the element is a picture in the place of something else. A null value removes an attribute. */
export function cleanAttributes(tag: string, sent: unknown, blank: boolean): Record<string, string | null> {
  const clean: Record<string, string | null> = Object.create(null);
  const only = blank ? ON_A_BLANK : ONLY.get(tag);
  for (const [name, value] of Object.entries(objectOf(sent)).slice(0, 200)) {
    const lower = name.toLowerCase();
    if (name === "rr_open_mode") clean[MODAL] = value === "modal" ? "" : null;
    if (NEVER.test(lower) || only?.test(lower) === false) continue;
    if (value === null) clean[name] = null;
    else if (value === true || typeof value === "string") clean[name] = cleanValue(tag, lower, textOf(value));
  }
  return clean;
}

/** How far an element is scrolled. */
function scrollingIn(sent: Sent): attributes {
  const kept: attributes = {};
  for (const name of ["rr_scrollLeft", "rr_scrollTop"]) if (sent[name]) kept[name] = numberOf(sent[name]);
  return kept;
}

/** Returns the function that cleans the nodes of one event. */
export function nodeCleaner() {
  let [nodes, frames] = [0, 0];
  return function clean(sent: Sent, depth = 0): serializedNodeWithId {
    if (++nodes > MOST_NODES) throw new Refusal(TOO_LARGE);
    if (depth > MOST_DEPTH) throw new Refusal(TOO_DEEP);
    const node = { id: numberOf(sent.id), rootId: numberOf(sent.rootId) || undefined, isShadow: !!sent.isShadow };
    const children = () => objectsOf(sent.childNodes).map((child) => clean(child, depth + 1));

    if (sent.type === NodeType.Document && depth === 0) {
      const compatMode = sent.compatMode === "BackCompat" ? "BackCompat" : undefined;
      return { ...node, type: NodeType.Document, compatMode, childNodes: children() };
    }
    if (sent.type === NodeType.DocumentType) {
      const [publicId, systemId] = [textOf(sent.publicId), textOf(sent.systemId)];
      return { ...node, type: NodeType.DocumentType, name: "html", publicId, systemId };
    }
    if (sent.type === NodeType.Text) return { ...node, type: NodeType.Text, textContent: textOf(sent.textContent) };
    if (sent.type !== NodeType.Element) return { ...node, type: NodeType.Comment, textContent: "" };

    // With a prefix, as in `x:script`, a name would hide what it is.
    const named = textOf(sent.tagName).toLowerCase();
    const tag = /^[a-z][\w.-]{0,99}$/.test(named) ? named : "span";
    const element = { ...node, type: NodeType.Element as const, childNodes: [] };
    if (UNDRAWN.test(tag)) return { ...element, tagName: "template", attributes: {} };
    if (tag === "iframe" && ++frames > MOST_FRAMES) throw new Refusal(TOO_LARGE);
    const blank = BLANKED.test(tag);
    const attributes = { ...cleanAttributes(tag, sent.attributes, blank), ...scrollingIn(objectOf(sent.attributes)) };
    if (blank)
      return { ...element, tagName: "img", attributes: { [BLANK_ATTRIBUTE]: tag, ...attributes, src: NO_PICTURE } };
    return {
      ...element,
      tagName: tag,
      attributes,
      childNodes: children(),
      isSVG: sent.isSVG === true || undefined,
      isShadowHost: sent.isShadowHost === true,
      // Pages hide an element until it is defined.
      isCustom: (sent.isCustom === true && tag.includes("-")) || undefined,
    };
  };
}

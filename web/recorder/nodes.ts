// The nodes that one member has been sent. rrweb gives their ids and their order. What each says is read from the page
// when it is sent, so the content and the check that it may leave are always of the same moment.

import { type attributeMutation, NodeType, type serializedNodeWithId, type textMutation } from "@rrweb/types";
import { privateStarts } from "../functions/page/regions";
import { survey } from "../functions/page/survey";
import { isElement, isText } from "../functions/page/tree";
import { BLANK, typedIn } from "../functions/page/typed";
import { type Attributes, attributesOf, blankAttributes, hasState, hasWords } from "./attributes";
import { wordsOf } from "./echoes";
import { isBlank, isDrawn, isReadable, type Kind, kindOf, mayLeave } from "./kinds";
import { Pictures } from "./pictures";
import { mirror } from "./rrweb";
import { hasPartOfEcho } from "./scattered";
import { Styles } from "./styles";

type Sent = { node: Node; kind: Kind; attributes?: Attributes; text?: string };

/** Added to an editable region's id, it is that of the one text which stands for all its content. */
const FILLING = 1e9;
/** A blank keeps these tags, without which the page around it would not be drawn the same. */
const STRUCTURAL = /^(html|head|body|t[dhr]|thead|tbody|tfoot|li)$/;

const isStyleText = (node: Node) => node.parentElement?.localName === "style";

const hasFilling = (element: Element, kind: Kind) => kind === "typed" && !element.matches("input, textarea");

const fillingOf = (element: Element) => (typedIn(element).trim() ? BLANK : "");

const defined = (attributes: Attributes) => attributes as Record<string, string>;

export class Nodes {
  readonly styles = new Styles();
  #pictures = new Pictures();
  #sent = new Map<number, Sent>();
  /** Those that can change with no mutation. */
  #watched = new Set<number>();
  /** Those whose words are held back until they are drawn. */
  #undrawn = new Map<number, Text | Element>();

  has(id: number) {
    return this.#sent.has(id);
  }

  isOpen(id: number) {
    return this.#sent.get(id)?.kind === "open";
  }

  elementOf(id: number) {
    const { node, kind } = this.#sent.get(id) ?? {};
    return node && isElement(node) && (kind === "open" || kind === "typed") ? node : undefined;
  }

  forget(id: number) {
    this.#sent.delete(id);
    this.#watched.delete(id);
    this.#undrawn.delete(id);
  }

  /** rrweb names only the top of what is removed. */
  forgetRemoved() {
    for (const id of this.#sent.keys()) if (!mirror.has(id)) this.forget(id);
  }

  /** What may not leave becomes an empty comment, since later nodes are placed by its id. */
  add(serialized: serializedNodeWithId): serializedNodeWithId {
    const { id, rootId, isShadow } = serialized;
    const place = { id, rootId, isShadow };
    const node = mirror.getNode(id);
    const omitted = { ...place, type: NodeType.Comment, textContent: "" } as const;
    this.forget(id);
    const isAllowed = node && mayLeave(node);
    this.#sent.set(id, { node: node ?? document, kind: isAllowed ? "open" : "omitted" });
    if (!isAllowed) return omitted;

    if (serialized.type === NodeType.DocumentType) return serialized;
    if (serialized.type === NodeType.Document)
      return { ...serialized, childNodes: this.#addAll(serialized.childNodes) };
    if (serialized.type === NodeType.Text && isText(node)) {
      // rrweb has moved a sheet's text to its element, unless it came later.
      const text = isStyleText(node) ? this.styles.clean(serialized.textContent, node.baseURI) : this.#textOf(id, node);
      this.#sent.set(id, { node, kind: "open", text });
      return { ...place, type: NodeType.Text, textContent: text };
    }
    if (serialized.type !== NodeType.Element || !isElement(node)) return omitted;

    const kind = kindOf(node);
    const sent: Sent = { node, kind };
    this.#sent.set(id, sent);
    if (kind === "omitted") return omitted;
    sent.attributes = this.#attributesOf(id, node, kind);
    const { tagName, isSVG, isCustom, isShadowHost } = serialized;
    if (isBlank(kind)) {
      const attributes = defined(sent.attributes);
      const tag = STRUCTURAL.test(tagName) ? tagName : "div";
      return { ...place, type: NodeType.Element, tagName: tag, attributes, childNodes: [] };
    }
    const { _cssText: css, rr_scrollTop, rr_scrollLeft } = serialized.attributes;
    // How far a field has scrolled would tell the length of its value.
    const scrolled = kind === "open" && { rr_scrollTop, rr_scrollLeft };
    const own = { ...scrolled, ...(css && { _cssText: this.styles.clean(css, node.baseURI) }) };
    const attributes = defined({ ...(own as Attributes), ...sent.attributes });
    const childNodes = kind === "open" ? this.#addAll(serialized.childNodes) : [];
    if (hasFilling(node, kind)) {
      sent.text = fillingOf(node);
      childNodes.push({ id: id + FILLING, rootId, type: NodeType.Text, textContent: sent.text });
    }
    const shadow = kind === "open" && isShadowHost ? { isShadowHost } : {};
    return { ...place, ...shadow, type: NodeType.Element, tagName, attributes, childNodes, isSVG, isCustom };
  }

  /** Whether an element has become private or editable, or has ceased to be. Only a new snapshot can show that. */
  haveChangedKind(changed: Set<number>) {
    const suspects = [...privateStarts(), ...survey().fields].map((element) => mirror.getId(element));
    return [...changed, ...this.#watched, ...suspects].some((id) => {
      const { node, kind } = this.#sent.get(id) ?? {};
      return node && isElement(node) && mirror.has(id) && mayLeave(node) && kindOf(node) !== kind;
    });
  }

  /** Those whose words were held back, and can be read by now. */
  nowDrawn() {
    return [...this.#undrawn].flatMap(([id, node]) => (isReadable(node) ? id : []));
  }

  /** How these nodes, and those that are watched, differ from what was sent. */
  changesOf(changed: Iterable<number>) {
    const texts: textMutation[] = [];
    const attributes: attributeMutation[] = [];
    const ids = new Set([...changed, ...this.#watched]);
    const update = (id: number) => {
      const sent = this.#sent.get(id);
      if (!sent || sent.kind === "omitted" || !mayLeave(sent.node)) return;
      const { node, kind } = sent;
      const setText = (textId: number, value: string) => {
        if (value !== sent.text) texts.push({ id: textId, value });
        sent.text = value;
      };
      if (isText(node))
        setText(id, isStyleText(node) ? this.styles.clean(node.data, node.baseURI) : this.#textOf(id, node));
      if (!isElement(node) || kindOf(node) !== kind) return;
      if (hasFilling(node, kind)) setText(id + FILLING, fillingOf(node));
      const [before = {}, now] = [sent.attributes, this.#attributesOf(id, node, kind)];
      const names = Object.keys({ ...before, ...now }).filter((name) => before[name] !== now[name]);
      sent.attributes = now;
      if (names.length > 0)
        attributes.push({ id, attributes: Object.fromEntries(names.map((name) => [name, now[name] ?? null])) });
    };
    for (const id of ids) update(id);
    const learnt = new Set(this.styles.takeLearnt());
    for (const [id, { node }] of learnt.size > 0 ? this.#sent : []) {
      if (isElement(node) && node.getAttributeNames().some((name) => learnt.has(name))) update(id);
    }
    return { texts, attributes };
  }

  #addAll(children: serializedNodeWithId[]) {
    return children.map((child) => this.add(child));
  }

  #textOf(id: number, text: Text) {
    this.#undrawn.delete(id);
    if (!text.data.trim()) return text.data;
    if (isReadable(text)) return hasPartOfEcho(text) ? text.data.replace(/\S.*\S|\S/s, BLANK) : wordsOf(text.data);
    this.#undrawn.set(id, text);
    return "";
  }

  #attributesOf(id: number, element: Element, kind: Kind) {
    if (kind !== "open" || hasState(element)) this.#watched.add(id);
    if (isBlank(kind)) return blankAttributes(element, kind);
    if (hasWords(element, this.styles) && !isDrawn(element)) this.#undrawn.set(id, element);
    else this.#undrawn.delete(id);
    return attributesOf(element, kind, this.styles, this.#pictures);
  }
}

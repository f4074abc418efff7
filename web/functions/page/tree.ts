// The page as it is drawn: one tree through slots, open shadow roots and frames of the same origin.
// A frame has classes of its own, so nothing here or above may use `instanceof`.

export type Root = Document | ShadowRoot;

const { ELEMENT_NODE, TEXT_NODE, DOCUMENT_NODE } = Node;

export const isElement = (node: Node): node is Element => node.nodeType === ELEMENT_NODE;

export const isText = (node: Node): node is Text => node.nodeType === TEXT_NODE;

export const isTag = <Tag extends keyof HTMLElementTagNameMap>(
  element: Element,
  tag: Tag,
): element is HTMLElementTagNameMap[Tag] => element.localName === tag;

export const rootOf = (node: Node) => node.getRootNode() as Root;

export function parentOf(node: Node): Element | undefined {
  const parent = (node as Element).assignedSlot ?? node.parentNode;
  if (!parent || parent === document) return;
  if (isElement(parent)) return parent;
  if (parent.nodeType === DOCUMENT_NODE) return (parent as Document).defaultView?.frameElement ?? undefined;
  return (parent as ShadowRoot).host;
}

/** Nothing for a frame of another origin. */
export const documentIn = (element: Element) => (isTag(element, "iframe") && element.contentDocument) || undefined;

export function childrenOf(element: Element): Node[] {
  const { localName } = element;
  if (localName === "iframe") return [documentIn(element)?.documentElement ?? []].flat();
  const assigned = localName === "slot" && (element as HTMLSlotElement).assignedNodes?.();
  if (assigned && assigned.length > 0) return assigned;
  // Not `children`, which a form's field of that name would stand in for.
  const children = [];
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** The element itself, or its nearest ancestor, that passes the test or matches the selector. */
export function closest(element: Element | undefined, test: string | ((element: Element) => boolean)) {
  for (let part = element; part; part = parentOf(part)) {
    if (typeof test === "string" ? part.matches(test) : test(part)) return part;
  }
}

export const contains = (outer: Element, inner: Element) => Boolean(closest(inner, (part) => part === outer));

/** Whether it is in this page now. An element of a frame that has since loaded anew is still `isConnected`. */
export const isOnPage = (element: Element) => contains(document.documentElement, element);

/** The elements that an attribute such as `aria-labelledby` names. */
export function namedBy(element: Element, attribute: string) {
  const ids = element.getAttribute(attribute)?.match(/\S+/g) ?? [];
  return ids.flatMap((id) => rootOf(element).getElementById(id) ?? []);
}

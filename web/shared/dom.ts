// Builds nodes without parsing any HTML, which Trusted Types would refuse.

export type Content = Node | string;

/** One by one, as a long message can have more parts than a call can have arguments. */
export function fill<Parent extends ParentNode>(parent: Parent, children: Content[]) {
  for (const child of children) parent.append(child);
  return parent;
}

export const create = <Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: Content[]) =>
  fill(document.createElement(tag), children);

export const fragment = (children: Content[] = []) => fill(new DocumentFragment(), children);

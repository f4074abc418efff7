// Builds nodes without parsing any HTML, which Trusted Types would refuse.

type Child = Node | string | false | null | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: string | Record<string, string> = {},
  ...children: Child[]
) {
  const node = document.createElement(tag);
  setAttributes(node, typeof attributes === "string" ? { class: attributes } : attributes);
  node.append(...children.filter((child): child is Node | string => Boolean(child)));
  return node;
}

export function button(attributes: string | Record<string, string>, onClick: () => void, ...children: Child[]) {
  const node = element("button", attributes, ...children);
  node.type = "button";
  node.addEventListener("click", onClick);
  return node;
}

export function setAttributes(node: Element, attributes: Record<string, string>) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
}

/** Leaves the same text alone, so that a screen reader does not read it again. */
export function setText(node: Node, text: string) {
  if (node.textContent !== text) node.textContent = text;
}

/** Moves no node that is already in place, which keeps its focus and the visitor's selection. */
export function setChildren(parent: Element, children: Element[]) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** Builds a node once for each object. */
export function memo<Key extends object>(build: (key: Key) => HTMLElement) {
  const nodes = new WeakMap<Key, HTMLElement>();
  return (key: Key) => {
    const node = nodes.get(key) ?? build(key);
    nodes.set(key, node);
    return node;
  };
}

export const CHAT_ICON =
  "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4zM8 9h8M8 12.5h5";

const ICONS = {
  chat: CHAT_ICON,
  down: "m6 9 6 6 6-6",
  close: "M6 6l12 12M18 6 6 18",
  send: "M12 19V5m-6 6 6-6 6 6",
  clip: "m20 12-7.5 7.5a5 5 0 0 1-7-7l8-8a3 3 0 0 1 4.5 4.5l-8 8a1.4 1.4 0 0 1-2-2l7-7",
  file: "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8l-5-5v5h5",
  pending: "M12 4a8 8 0 1 1-8 8",
  ok: "m5 13 4 4L19 7",
  error: "M12 5v9m0 5h0",
  refused: "M6 12h12",
  unknown: "M8 9a4 4 0 1 1 6 3c-1 1-2 1-2 3m0 4h0",
};

export const icon = (name: keyof typeof ICONS) => drawIcon(name, ICONS[name]);

/** For the first script, which can do without the other icons. */
export function drawIcon(name: string, path: string) {
  const create = (tag: string) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = create("svg");
  setAttributes(svg, { viewBox: "0 0 24 24", "aria-hidden": "true", class: `icon-${name}` });
  svg.appendChild(create("path")).setAttribute("d", path);
  return svg;
}

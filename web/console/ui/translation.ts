// A browser that translates the page puts <font> elements in place of text nodes. React still holds the old nodes, so it
// throws when it moves them, and its changes to them are never seen. So an element gets its own children back just before
// React touches it, and the browser then translates it anew.

/** For each translated element, the children that React gave it. */
const originals = new WeakMap<Node, Node[]>();
/** For each node that was taken out, where it belongs. */
const parents = new WeakMap<Node, Node>();

const { insertBefore, appendChild, removeChild } = Node.prototype;
const isTranslation = (node: Node) => node.nodeName === "FONT";
let guarding = false;

export function surviveTranslation(root: Node) {
  new MutationObserver(notice).observe(root, { childList: true, subtree: true });
}

function notice(records: MutationRecord[]) {
  for (const parent of new Set(records.map(({ target }) => target))) {
    if (isTranslation(parent)) continue;
    // The member may have asked for the original again, or React have replaced all of it.
    if (![...parent.childNodes].some(isTranslation)) originals.delete(parent);
    else if (!originals.has(parent)) remember(parent, records);
  }
}

/** Works out what it held before these changes, by taking them back. */
function remember(parent: Node, records: MutationRecord[]) {
  let children: Node[] = [...parent.childNodes];
  for (const { target, addedNodes, removedNodes, previousSibling } of records.toReversed()) {
    if (target !== parent) continue;
    const added = [...addedNodes];
    children = children.filter((child) => !added.includes(child));
    children.splice(previousSibling ? children.indexOf(previousSibling) + 1 : 0, 0, ...removedNodes);
  }
  originals.set(parent, children);
  for (const child of children) parents.set(child, parent);
  guard();
}

function restore(parent: Node | undefined) {
  const children = parent && originals.get(parent);
  if (!parent || !children) return;
  originals.delete(parent);
  for (const child of [...parent.childNodes]) if (!children.includes(child)) removeChild.call(parent, child);
  // What is in its place stays there, and so keeps the focus.
  for (const [index, child] of children.entries()) {
    const present = parent.childNodes[index] ?? null;
    if (present !== child) insertBefore.call(parent, child, present);
  }
}

/** Only once something has been translated, so that other pages pay nothing. These are all that React uses. */
function guard() {
  if (guarding) return;
  guarding = true;
  for (const method of [insertBefore, appendChild, removeChild]) {
    Object.assign(Node.prototype, {
      [method.name](this: Node, ...nodes: Node[]) {
        if (!nodes.some((node) => node && isTranslation(node))) restore(this);
        return Reflect.apply(method, this, nodes);
      },
    });
  }
  const nodeValue = Object.getOwnPropertyDescriptor(Node.prototype, "nodeValue");
  Object.defineProperty(Node.prototype, "nodeValue", {
    ...nodeValue,
    set(this: Node, text: string) {
      restore(parents.get(this));
      nodeValue?.set?.call(this, text);
    },
  });
}

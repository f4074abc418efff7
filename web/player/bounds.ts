// How large a copy may be. A browser lays a document out only when it must, so it can be measured first.

const MOST_ELEMENTS = 50_000;
export const MOST_NODES = 150_000;
export const MOST_DEPTH = 150;
export const MOST_FRAMES = 30;
/** In one stylesheet. rrweb's time for it grows with the square of this. */
export const MOST_RULES = 40_000;
export const LONGEST_SIDE = 8_192;

/** Its message completes "The page cannot be shown, because". */
export class Refusal extends Error {}

export const TOO_LARGE = "it has too many parts";
export const TOO_DEEP = "its parts are nested too deeply";

/** Visits each element, also in shadow roots and frames, and throws a `Refusal` if they are too much to draw. */
export function measure(root: Document, visit: (element: Element) => void) {
  let [elements, frames] = [0, 0];
  const uses: Element[] = [];
  function count(depth: number) {
    if (++elements > MOST_ELEMENTS) throw new Refusal(TOO_LARGE);
    if (depth > MOST_DEPTH) throw new Refusal(TOO_DEEP);
  }
  function walk(parent: ParentNode, depth: number) {
    for (let element = parent.firstElementChild; element; element = element.nextElementSibling) {
      count(depth);
      visit(element);
      if (element.localName === "use") uses.push(element);
      const inner = documentIn(element);
      if (inner && ++frames > MOST_FRAMES) throw new Refusal(TOO_LARGE);
      for (const part of [element, element.shadowRoot, inner]) if (part) walk(part, depth + 1);
    }
  }
  // SVG's `use` draws another element again, so ten lines of them can stand for a billion shapes.
  function expand(element: Element, depth: number) {
    count(depth);
    for (const part of element.localName === "use" ? usedBy(element) : element.children) expand(part, depth + 1);
  }
  walk(root, 0);
  for (const use of uses) for (const used of usedBy(use)) expand(used, 0);
}

function usedBy(use: Element): Element[] {
  const root = use.getRootNode() as Document | ShadowRoot;
  const ids = new Set(["href", "xlink:href"].map((name) => use.getAttribute(name)?.slice(1)));
  return [...ids].flatMap((id) => (id && root.getElementById(id)) || []);
}

export const documentIn = (element: Element) =>
  element.nodeName === "IFRAME" ? (element as HTMLIFrameElement).contentDocument : null;

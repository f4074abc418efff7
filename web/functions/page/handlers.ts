// Whether an element with no role reacts to presses. A browser does not tell a script about listeners, so this looks
// for the traces that frameworks leave, and for what tells the visitor: the pointer's shape.

import { forTheMoment } from "./moment";
import type { Sight } from "./sight";

const PRESS = /^(on_?)?(click|mousedown|mouseup|pointerdown|pointerup)$/i;
const ATTRIBUTE =
  /^((on|@|x-on:|wire:|(data-)?ng-|phx-)click|data-(bs-)?(toggle|dismiss)$|(data-)?hx-(get|post|put|patch|delete)$)/;
/** Zone.js (Angular), Svelte and Solid. */
const PROPERTY = /^(__zone_symbol__click|__click$|\$\$click$)/;

type Traces = Record<string, unknown>;
type JQueryData = { events?: Record<string, { selector?: string }[]> };

const jQueryPresses = (data: unknown) =>
  Object.entries((data as JQueryData | undefined)?.events ?? {}).flatMap(([type, list]) =>
    PRESS.test(type) ? [...list] : [],
  );

const isJQueryData = (key: string) => key.startsWith("jQuery");

function hasTrace({ element, attributes }: Sight) {
  const traces = element as unknown as Traces;
  let isReact = false;
  for (const key of Object.keys(element)) {
    if (key.startsWith("__react")) isReact = true;
    if (key.startsWith("__reactProps") || key === "_vei") {
      const props = (traces[key] ?? {}) as Traces;
      for (const name in props) if (props[name] && PRESS.test(name)) return true;
    } else if (isJQueryData(key)) {
      if (jQueryPresses(traces[key]).some(({ selector }) => !selector)) return true;
    } else if (PROPERTY.test(key)) return true;
  }
  // React sets `onclick` on whatever it draws into. The attribute is not read as a property, which would compile it.
  return !isReact && !attributes.includes("onclick") && Boolean((element as HTMLElement).onclick);
}

function hasAttribute({ element, attributes }: Sight) {
  return attributes.some((name) => {
    if (name === "data-action") return /(^|\s)click->/.test(element.getAttribute(name) ?? "");
    if (name === "class") return /(^|\s)(btn|button|clickable)(\s|$)/.test(element.getAttribute(name) ?? "");
    return ATTRIBUTE.test(name) && !(name.includes("hx-") && attributes.includes("hx-trigger"));
  });
}

/** The selectors for which jQuery waits at this node. */
function delegatedAt(node: Node) {
  const data = Object.keys(node).filter(isJQueryData);
  if (data.length === 0) return data;
  return data.flatMap((key) =>
    jQueryPresses((node as unknown as Traces)[key]).flatMap(({ selector }) => selector ?? []),
  );
}

const delegations = forTheMoment(() => new Map<Sight, string[]>());

function delegatedTo(sight: Sight): string[] {
  const { element, parent, tag } = sight;
  let selectors = delegations().get(sight);
  if (!selectors) {
    const above = parent && tag !== "html" ? delegatedTo(parent) : delegatedAt(element.ownerDocument);
    const own = delegatedAt(element);
    selectors = own.length > 0 ? [...above, ...own] : above;
    delegations().set(sight, selectors);
  }
  return selectors;
}

function matchesDelegated(element: Element, selector: string) {
  try {
    return element.matches(selector.replace(/^\s*>/, ""));
  } catch {
    // jQuery has selectors of its own, such as `:visible`.
    return false;
  }
}

export function hasHandler(sight: Sight) {
  if (hasTrace(sight) || hasAttribute(sight)) return true;
  const delegated = sight.parent ? delegatedTo(sight.parent) : [];
  return delegated.some((selector) => matchesDelegated(sight.element, selector));
}

/** The shape is inherited, so only where it starts counts. */
export const startsPointer = ({ style, parent }: Sight) =>
  style.cursor === "pointer" && parent?.style.cursor !== "pointer";

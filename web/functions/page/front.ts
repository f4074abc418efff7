// What is open in front of the page, and what that puts out of reach. Libraries mark a modal in different ways or not
// at all, and some notices claim to be modal but are not, so this goes by where a press would land.

import { forTheMoment } from "./moment";
import { isShown, type Sight, sightOf } from "./sight";
import { DIALOG, survey, WIDGET } from "./survey";
import { closest, contains, type Root, rootOf } from "./tree";

/** Positioning libraries put up to this many wrappers around a popup. */
const WRAPPERS = 3;

const isPositioned = ({ position }: Sight) => position === "fixed" || position === "absolute";

function floats(element: Element) {
  let sight: Sight | undefined = sightOf(element);
  for (let step = 0; sight && step <= WRAPPERS; step++, sight = sight.parent) if (isPositioned(sight)) return true;
  return false;
}

const stackAt = (x: number, y: number, root: Root = document) =>
  root.elementsFromPoint(x, y).filter((element) => !closest(element, WIDGET));

function topAt(x: number, y: number) {
  // The whole stack takes much longer to find.
  const first = document.elementFromPoint(x, y);
  let top = first && !closest(first, WIDGET) ? first : stackAt(x, y)[0];
  while (top?.shadowRoot) {
    const [inner] = stackAt(x, y, top.shadowRoot);
    if (!inner || rootOf(inner) !== top.shadowRoot) break;
    top = inner;
  }
  return top;
}

/** The backdrop that takes every press, or the root if the page takes none. */
function findVeil(hasPopup: boolean) {
  const { documentElement: root, body } = document;
  if (hasPopup && getComputedStyle(body).pointerEvents === "none") return root;
  const [width, height] = [Math.min(root.clientWidth, innerWidth), Math.min(root.clientHeight, innerHeight)];
  const fillsViewport = (element: Element) => {
    const { position, style } = sightOf(element);
    if (position !== "fixed" || Number(style.zIndex) < 0) return false;
    const box = element.getBoundingClientRect();
    return box.width >= width * 0.95 && box.height >= height * 0.95;
  };
  // A drawer or a toast may be in one corner.
  const veil = closest(topAt(2, height - 2), fillsViewport) ?? closest(topAt(width - 20, 2), fillsViewport);
  if (!veil || hasPopup) return veil;
  // An application's own frame, or a picture behind the page, fills the viewport too, but covers nothing.
  const covers = (x: number, y: number) => {
    const stack = stackAt(x, y, rootOf(veil));
    const below = stack.includes(veil) ? stack.slice(stack.indexOf(veil) + 1) : [];
    return below.some((element) => !contains(element, veil) && element.textContent?.trim());
  };
  return covers(width / 2, height / 2) || covers(width / 2, 30) ? veil : undefined;
}

function isAbove(element: Element, veil: Element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const [x, y] = [Math.max(left, 0) + Math.min(right, innerWidth), Math.max(top, 0) + Math.min(bottom, innerHeight)];
  if (bottom < 0 || top > innerHeight) return element.matches(DIALOG);
  for (const hit of stackAt(x / 2, y / 2, rootOf(element))) {
    if (contains(hit, veil)) return false;
    if (contains(element, hit)) return true;
  }
  return false;
}

const front = forTheMoment(() => {
  const open = [...new Set(survey().popups)].filter(
    (popup) => isShown(popup) && (popup.matches(DIALOG) || floats(popup)),
  );
  const modals = open.filter((popup) => popup.matches("dialog:modal"));
  const veil = modals.some((modal) => modal.ownerDocument === document) ? undefined : findVeil(open.length > 0);
  return { open, modals, veil, reachable: new Map<Sight, boolean>() };
});

function isBeforeVeil(sight: Sight | undefined, veil: Element): boolean {
  if (!sight) return false;
  const { reachable } = front();
  let known = reachable.get(sight);
  if (known === undefined) {
    const { element } = sight;
    const isRaised = isPositioned(sight) || (sight.position !== "static" && sight.style.zIndex !== "auto");
    const isLayer = isRaised && element.ownerDocument === document && !contains(element, veil);
    known =
      (element === veil && veil !== document.documentElement) ||
      isBeforeVeil(sight.parent, veil) ||
      (isLayer && isAbove(element, veil));
    reachable.set(sight, known);
  }
  return known;
}

/** Whether it is inert, or under a modal dialog or menu. */
export function isBehind(element: Element) {
  const sight = sightOf(element);
  const { modals, veil } = front();
  const modal = modals.findLast(({ ownerDocument }) => contains(ownerDocument.documentElement, element));
  if (modal) {
    const stop = closest(element, (part) => part === modal || part.hasAttribute("inert"));
    if (stop !== modal) return true;
  } else if (sight.inert) return true;
  return veil !== undefined && !isBeforeVeil(sight, veil);
}

/** A dialog that is made of plain elements. */
function unmarkedDialog(veil: Element) {
  let layer: Element | undefined;
  const middle = topAt(innerWidth / 2, innerHeight / 2);
  for (let sight = middle && sightOf(middle); sight && isBeforeVeil(sight, veil); sight = sight.parent) {
    layer = sight.element;
  }
  return layer;
}

/** The open dialogs and menus, the foremost first. */
export function openPopups() {
  const { open, veil } = front();
  const unmarked = veil && open.every(isBehind) && unmarkedDialog(veil);
  // What opens later is nearly always added later.
  const popups = [...(unmarked ? [unmarked] : []), ...[...open].reverse()];
  // A list that is part of a dialog is read in its place.
  const outermost = popups.filter(
    (popup) => popup.matches(DIALOG) || !popups.some((other) => other !== popup && contains(other, popup)),
  );
  return outermost.sort((a, b) => Number(isBehind(a)) - Number(isBehind(b)));
}

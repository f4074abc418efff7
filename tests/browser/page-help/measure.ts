// Compares an outline with Playwright's ARIA snapshot of the same page, for the tests and the benchmark.

import type { Page } from "@playwright/test";
import { entriesOf, parseOutline } from "../../../web/shared/outline";

const CONTROL =
  /^(button|link|checkbox|radio|switch|tab|menuitem\w*|option|treeitem|combobox|textbox|searchbox|spinbutton|slider)$/;

/** The one for models, which like the outline has refs, frames and what a modal hides. */
export const snapshotOf = (page: Page) => page.locator("body").ariaSnapshot({ mode: "ai" });

/** In the page: nothing if a visitor's press would not reach it or its label. Otherwise, what the outline offers. */
function offerFor(element: HTMLInputElement) {
  // No script can read a frame of another origin.
  if (origin === "null") return;
  // Libraries keep a hidden copy of a field for the form to submit.
  if (element.matches("input[aria-hidden=true]")) return;
  top.offered ??= top.probe.actionableItems();
  const takesPresses = (face: Element) => {
    const box = () => face.getBoundingClientRect();
    if (face.closest("[role=listbox]")) face.scrollIntoView({ block: "nearest" });
    const root = face.getRootNode() as ShadowRoot;
    const hit = root.elementFromPoint(box().x + box().width / 2, box().y + box().height / 2);
    return box().width > 2 && (face.contains(hit) || (hit === root.host && face.querySelector("slot")));
  };
  if (![element, ...(element.labels ?? [])].some(takesPresses)) return;
  const own = top.offered.find((item) => item.element === element);
  // A wrapper, an icon or a label is pressed for the control that it goes with.
  const near = top.offered.find(
    ({ element: control }) =>
      control.contains(element) || element.contains(control) || element.closest("label")?.control === control,
  );
  return { name: (own ?? near)?.name, isItself: Boolean(own) };
}

/** Each control in the snapshot that takes presses, with its name there and in the outline. The page must fit its window. */
export async function controlsOf(page: Page, snapshot: string, outline: string) {
  const names = new Set(entriesOf(parseOutline(outline)).flatMap(({ ref, name }) => (ref ? name : [])));
  const found = snapshot.split("\n").map(async (line) => {
    const [, role, theirs = '""', ref] = /- '?(\w+)(?: ("(?:[^"\\]|\\.)*"))?.*\[ref=(\w+)\]/.exec(line) ?? [];
    if (!ref || !(CONTROL.test(role) || line.includes("[cursor=pointer]"))) return [];
    const offer = await page.locator(`aria-ref=${ref}`).evaluate(offerFor);
    return offer ? [{ role, theirs: JSON.parse(theirs), ...offer, isLeftOut: !names.has(offer.name) }] : [];
  });
  return (await Promise.all(found)).flat();
}

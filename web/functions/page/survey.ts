// The few elements that bear on how any other is read, wherever they are. One quick pass finds them, with no styles.

import { forTheMoment } from "./moment";
import { documentIn, namedBy, type Root } from "./tree";

export const WIDGET = "pagehand-widget";
export const EDITABLE = "[contenteditable]:not([contenteditable=false])";
export const DIALOG = "dialog[open], [role=dialog], [role=alertdialog]";

type Survey = {
  roots: Root[];
  /** Dialogs, menus and lists of options, in document order. */
  popups: Element[];
  /** Whatever can be typed into. */
  fields: Element[];
  /** A field's own `labels` searches the whole document each time. */
  labels: Map<Element, Element[]>;
  /** For a popup, the control that has opened it. Popups are often drawn far from theirs. */
  openers: Map<Element, Element>;
};

const POPUP = "dialog, [role=dialog], [role=alertdialog], [role=menu], [role=listbox]";
const FIELD = `input:not([type=checkbox], [type=radio], [type=hidden]), textarea, [role=textbox], [role=searchbox], ${EDITABLE}`;
const SURVEYED = "input, textarea, label, dialog, iframe, [role], [contenteditable], [aria-expanded=true]";
/** For so long, the next part of an outline may use the survey that the last one did. */
const KEPT_MS = 30_000;

/** jQuery UI points a label at a `span`, which a browser ignores. */
export const controlOf = (label: Element) => (label as HTMLLabelElement).control ?? namedBy(label, "for")[0];

function note(element: Element, found: Survey) {
  const tag = element.localName;
  if (tag === "label") {
    const control = controlOf(element);
    if (control) found.labels.set(control, [...(found.labels.get(control) ?? []), element]);
    return;
  }
  const inner = documentIn(element);
  if (inner) search(inner, found);
  if (element.matches(FIELD)) found.fields.push(element);
  else if (element.matches(POPUP)) found.popups.push(element);
  if (element.getAttribute("aria-expanded") !== "true") return;
  for (const popup of [...namedBy(element, "aria-controls"), ...namedBy(element, "aria-owns")]) {
    found.openers.set(popup, element);
  }
}

function search(root: Root, found: Survey) {
  found.roots.push(root);
  for (const element of root.querySelectorAll(SURVEYED)) note(element, found);
  const { designMode, body } = root as Document;
  if (designMode === "on" && body) found.fields.push(body);
  // No selector finds a shadow root.
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let element = walker.nextNode() as Element | null; element; element = walker.nextNode() as Element | null) {
    if (element.shadowRoot && element.localName !== WIDGET) search(element.shadowRoot, found);
  }
}

let kept: { survey: Survey; changes: MutationObserver; timer: number } | undefined;
let mayReuse = false;

function dropKept() {
  kept?.changes.disconnect();
  clearTimeout(kept?.timer);
  kept = undefined;
}

export const survey = forTheMoment(() => {
  if (mayReuse && kept?.changes.takeRecords().length === 0) return kept.survey;
  dropKept();
  const found: Survey = { roots: [], popups: [], fields: [], labels: new Map(), openers: new Map() };
  search(document, found);
  return found;
});

/** Keeps this survey until the page changes, so that the parts of a long outline do not each cost the whole page. */
export function keepSurvey() {
  const current = survey();
  if (kept) return;
  const changes = new MutationObserver(dropKept);
  const attributeFilter = "role type id for contenteditable aria-expanded aria-controls aria-owns".split(" ");
  for (const root of current.roots) changes.observe(root, { subtree: true, childList: true, attributeFilter });
  kept = { survey: current, changes, timer: setTimeout(dropKept, KEPT_MS) };
}

/** Only for going on with an outline: no observer learns of a shadow root that is added, or a frame that loads. */
export function withKeptSurvey<T>(read: () => T) {
  mayReuse = true;
  try {
    return read();
  } finally {
    mayReuse = false;
  }
}

export const labelsOf = (element: Element) => survey().labels.get(element) ?? [];

export const openerOf = (element: Element) => survey().openers.get(element);

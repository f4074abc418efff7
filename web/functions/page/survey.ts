// The few elements that bear on how any other is read, wherever they are. One quick pass finds them, with no styles.

import { forTheMoment } from "./moment";
import { documentIn, namedBy, type Root } from "./tree";

export const WIDGET = "pagehand-widget";
export const EDITABLE = "[contenteditable]:not([contenteditable=false])";
export const DIALOG = "dialog[open], [role=dialog], [role=alertdialog]";

type Survey = {
  /** Dialogs, menus and lists of options, in document order. */
  popups: Element[];
  /** Whatever can be typed into. */
  fields: Element[];
  /** A field's own `labels` searches the whole document each time. */
  labels: Map<Element, Element[]>;
  /** For a popup, the control that has opened it. Popups are often drawn far from theirs. */
  openers: Map<Element, Element>;
};

const POPUP_ROLE = /^(dialog|alertdialog|menu|listbox)$/;
const FIELD_ROLE = /^(textbox|searchbox)$/;

/** jQuery UI points a label at a `span`, which a browser ignores. */
export const controlOf = (label: Element) => (label as HTMLLabelElement).control ?? namedBy(label, "for")[0];

function search(root: Root, found: Survey) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let element = walker.nextNode() as Element | null; element; element = walker.nextNode() as Element | null) {
    const tag = element.localName;
    if (tag === "input" || tag === "textarea") found.fields.push(element);
    else if (tag === "dialog") found.popups.push(element);
    else if (tag === "label") {
      const control = controlOf(element);
      if (control) found.labels.set(control, [...(found.labels.get(control) ?? []), element]);
    }
    const inner = tag === "iframe" ? documentIn(element) : tag !== WIDGET && element.shadowRoot;
    if (inner) search(inner, found);
  }
  for (const element of root.querySelectorAll("[role], [contenteditable], [aria-expanded=true]")) {
    const role = element.getAttribute("role") ?? "";
    if (POPUP_ROLE.test(role)) found.popups.push(element);
    if (FIELD_ROLE.test(role) || (element.hasAttribute("contenteditable") && element.matches(EDITABLE))) {
      found.fields.push(element);
    }
    if (element.getAttribute("aria-expanded") !== "true") continue;
    for (const popup of [...namedBy(element, "aria-controls"), ...namedBy(element, "aria-owns")]) {
      found.openers.set(popup, element);
    }
  }
  if ((root as Document).designMode === "on" && (root as Document).body) found.fields.push((root as Document).body);
}

export const survey = forTheMoment(() => {
  const found: Survey = { popups: [], fields: [], labels: new Map(), openers: new Map() };
  search(document, found);
  return found;
});

export const labelsOf = (element: Element) => survey().labels.get(element) ?? [];

export const openerOf = (element: Element) => survey().openers.get(element);

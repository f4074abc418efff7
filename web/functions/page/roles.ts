// What an element is, in ARIA's words.

import { EDITABLE } from "./survey";

const words = (list: string) => new Set(list.split(" "));

const TYPED_INTO = words("textbox searchbox spinbutton");

export const CONTROL_ROLES = words(
  "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem combobox slider " +
    "textbox searchbox spinbutton",
);

/** Elements that are controls whatever their styles and handlers. */
export const CONTROL = [
  "a[href], button, input:not([type=hidden]), select, textarea, summary",
  EDITABLE,
  ...[...CONTROL_ROLES].map((role) => `[role=${role}]`),
].join();

const BY_TAG = new Map(
  Object.entries({
    button: "button",
    summary: "button",
    textarea: "textbox",
    option: "option",
    dialog: "dialog",
    table: "table",
    tr: "row",
    td: "cell",
    th: "columnheader",
    form: "form",
    nav: "navigation",
    fieldset: "group",
    section: "region",
    iframe: "frame",
    img: "img",
    progress: "progressbar",
    meter: "progressbar",
    ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, "heading"])),
  }),
);

const BY_INPUT_TYPE: Record<string, string> = {
  checkbox: "checkbox",
  radio: "radio",
  range: "slider",
  number: "spinbutton",
  search: "searchbox",
  ...Object.fromEntries(["button", "submit", "reset", "image", "file"].map((type) => [type, "button"])),
};

const SAME_AS = new Map(Object.entries({ image: "img", meter: "progressbar", none: "", presentation: "" }));

function startsEditing(element: Element, tag: string, attributes: string[]) {
  if (attributes.includes("contenteditable") && element.matches(EDITABLE)) return true;
  return tag === "body" && element.ownerDocument.designMode === "on";
}

function nativeRole(element: Element, tag: string, attributes: string[]) {
  if (tag === "input") {
    return BY_INPUT_TYPE[(element as HTMLInputElement).type] ?? (attributes.includes("list") ? "combobox" : "textbox");
  }
  if (tag === "select") {
    const { multiple, size } = element as HTMLSelectElement;
    return multiple || size > 1 ? "listbox" : "combobox";
  }
  if (startsEditing(element, tag, attributes)) return "textbox";
  if (tag === "a") return attributes.includes("href") ? "link" : "";
  return BY_TAG.get(tag) ?? "";
}

const KEPT_BY_CONTROLS = words("gridcell columnheader listbox");

/** Empty if it has none that matters here. The other arguments are for a caller that has them at hand. */
export function roleOf(element: Element, tag = element.localName, attributes = element.getAttributeNames()) {
  const native = nativeRole(element, tag, attributes);
  const given = attributes.includes("role") && /[a-z]+/.exec(element.getAttribute("role") ?? "")?.[0];
  if (!given) return native;
  // A control stays one, whatever else it claims to be.
  if (CONTROL_ROLES.has(native) && !CONTROL_ROLES.has(given) && !KEPT_BY_CONTROLS.has(given)) return native;
  return SAME_AS.get(given) ?? given;
}

/** Whether its text or `value` is what someone typed. */
export function isTypedInto(element: Element, tag = element.localName, attributes = element.getAttributeNames()) {
  if (tag === "input") return TYPED_INTO.has(BY_INPUT_TYPE[(element as HTMLInputElement).type] ?? "textbox");
  if (tag === "textarea" || startsEditing(element, tag, attributes)) return true;
  return attributes.includes("role") && TYPED_INTO.has(roleOf(element, tag, attributes));
}

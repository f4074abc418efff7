// Says what a picked element is, well enough to offer the right actions. The visitor's page has the last word on each.

import type { Picked } from "../shared/player";
import { labelOfBlank } from "./blanks";

const NAME_CHARS = 60;
const ARIA_CONTROLS = "button link tab option menuitem checkbox switch radio combobox textbox slider".split(" ");
export const CONTROL = `a[href], button, input, select, textarea, summary, ${ARIA_CONTROLS.map((role) => `[role=${role}]`)}`;

const ROLES = [
  ["[type=checkbox]", "checkbox"],
  ["[type=radio]", "radio"],
  ["button, [type=submit], [type=button], [type=reset], [type=image]", "button"],
  ["select", "combobox"],
  ["input, textarea, [contenteditable]:not([contenteditable=false])", "textbox"],
] as const;

const STATES = [
  [":checked, [aria-checked=true]", "checked"],
  [":disabled, [aria-disabled=true]", "disabled"],
  ["[readonly]", "readonly"],
  ["[type=password]", "secret"],
  ...["file", "date", "time", "datetime-local", "month", "week", "color"].map(
    (type) => [`[type=${type}]`, type] as const,
  ),
] as const;

export function describeElement(element: Element, ref: string, blank: string | undefined): Picked {
  const role =
    ARIA_CONTROLS.find((role) => role === element.getAttribute("role")) ??
    ROLES.find(([selector]) => element.matches(selector))?.[1] ??
    "clickable";
  const options = element.nodeName === "SELECT" ? [...(element as HTMLSelectElement).options] : undefined;
  return {
    isPrivate: blank === "private",
    item: {
      kind: "entry",
      ref,
      role,
      name: blank ? labelOfBlank(blank) : short(nameOf(element)),
      states: STATES.filter(([selector]) => element.matches(selector)).map(([, state]) => state),
      options: options?.slice(0, 20).map(({ label }) => short(label)),
    },
  };
}

function nameOf(element: Element): string {
  const { labels, textContent, type, value } = element as Partial<HTMLInputElement>;
  const names = [
    element.getAttribute("aria-label"),
    // A label's text has that of a list inside it too.
    labels?.[0]?.textContent.replace(textContent ?? "", ""),
    textContent,
    (type === "submit" || type === "button") && value,
    ...["alt", "placeholder", "title"].map((name) => element.getAttribute(name)),
  ];
  return names.find((name) => typeof name === "string" && name.trim()) || "";
}

function short(text: string): string {
  const words = text.slice(0, 1_000).replace(/\s+/g, " ").trim();
  return words.length > NAME_CHARS ? `${words.slice(0, NAME_CHARS)}…` : words;
}

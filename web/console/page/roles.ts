import { type Entry, GROUP_ROLES } from "../../shared/outline";
import { isWords } from "./words";

/** How an item is drawn, and which actions suit it. */
export type Shape = "field" | "toggle" | "link" | "tab" | "choice" | "button" | "group" | "words";

const SHAPES = new Map<string, Shape>(
  (
    [
      ["field", "textbox searchbox combobox spinbutton slider"],
      ["toggle", "checkbox switch radio menuitemcheckbox menuitemradio"],
      ["link", "link"],
      ["tab", "tab"],
      ["choice", "option menuitem treeitem"],
    ] as const
  ).flatMap(([shape, roles]) => roles.split(" ").map((role) => [role, shape] as const)),
);

export function shapeOf(item: Entry): Shape {
  if (isWords(item)) return "words";
  return SHAPES.get(item.role) ?? (GROUP_ROLES.has(item.role) ? "group" : "button");
}

export const nameOf = ({ name, role }: Entry) => name || `Unnamed ${role === "clickable" ? "item" : role}`;

export const has = (entry: Entry, ...states: string[]) => states.some((state) => entry.states.includes(state));

export const isOn = (entry: Entry) => has(entry, "checked", "pressed", "selected", "current");

/** Why nothing can be typed into a field, if that is so. */
export function whyNotFillable(entry: Entry): string | undefined {
  if (has(entry, "secret")) return "Only the visitor can fill in a password, a code or a card.";
  if (has(entry, "file")) return "Only the visitor can choose a file.";
  return has(entry, "readonly") && entry.role !== "combobox" ? "It is read-only." : undefined;
}

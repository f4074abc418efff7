// JSON as a person would lay it out: small tables and lists.

import { directLines } from "../../shared/direction";
import { isObject } from "../text";
import { element } from "./dom";
import { say } from "./language";

const DEEPEST = 4;
const MOST_COLUMNS = 4;

/** `orderId` and `order_id` both read "Order id". */
export function humanize(name: string) {
  const words = name.replace(/([a-z])([A-Z])(?=[a-z])/g, (_, a, b) => `${a} ${b.toLowerCase()}`).replace(/_/g, " ");
  return words.trim().replace(/^./, (first) => first.toUpperCase()) || name;
}

export const hasContent = (value: unknown) =>
  value !== null && value !== "" && (typeof value !== "object" || Object.keys(value).length > 0);

const isNested = (value: unknown) => typeof value === "object" && hasContent(value);

const cell = (value: unknown, depth: number) =>
  element("td", typeof value === "number" ? "number" : {}, renderValue(value, depth));

function renderList(items: unknown[], depth: number) {
  const rows = items.filter(isObject);
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const flat = rows.length === items.length && !rows.flatMap(Object.values).some(isNested);
  if (!flat || !columns.length || columns.length > MOST_COLUMNS) {
    return element("ul", {}, ...items.map((item) => element("li", {}, renderValue(item, depth))));
  }
  const heads = columns.map((key) => element("th", typeof rows[0]?.[key] === "number" ? "number" : {}, humanize(key)));
  return element(
    "table",
    "grid",
    element("tr", {}, ...heads),
    ...rows.map((row) =>
      element("tr", {}, ...columns.map((key) => cell(Object.hasOwn(row, key) ? row[key] : null, depth))),
    ),
  );
}

export function renderValue(value: unknown, depth = 0): Node | string {
  if (!hasContent(value)) return say("none");
  if (typeof value === "boolean") return value ? say("yes") : say("no");
  if (typeof value !== "object") return directLines(String(value));
  if (depth >= DEEPEST) return JSON.stringify(value);
  if (Array.isArray(value)) return renderList(value, depth + 1);
  const pairs = Object.entries(value ?? {}).map(([key, item]) =>
    element(
      "div",
      isNested(item) ? "nested" : {},
      element("dt", {}, humanize(key)),
      element("dd", {}, renderValue(item, depth + 1)),
    ),
  );
  return element("dl", {}, ...pairs);
}

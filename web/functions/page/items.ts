// What can be acted on.

import { GROUP_ROLES } from "../../shared/outline";
import { kindOf, nameAs } from "./kinds";
import type { FoundEntry, FoundLine } from "./lines";
import { sightOf } from "./sight";
import { told } from "./typed";
import { walk } from "./walk";

/** The role and name are those of the outline, so the name is safe to put in a result. */
export type Item = { element: Element; role: string; name: string };

/** With the page's raw words as its name. What has no role of its own is `text`. */
export function identify(element: Element): Item {
  const sight = sightOf(element);
  const role = kindOf(sight)?.role || sight.role || "text";
  return { element, role, name: nameAs(element, role) };
}

/** Takes any element. */
export function itemOf(element: Element): Item {
  const { role, name } = identify(element);
  return { element, role, name: told(name) };
}

export const entriesIn = (line: FoundLine): FoundEntry[] =>
  (line.kind === "row" ? line.cells.flat() : [line]).filter((part) => part.kind === "entry");

/** The controls that have a ref in the outline, in its order. Those that are disabled are among them. */
export function actionableItems(): Item[] {
  return walk()
    .lines.flatMap(entriesIn)
    .flatMap(({ element, role, name }) =>
      element && (!GROUP_ROLES.has(role) || element.localName === "select") ? { element, role, name: told(name) } : [],
    );
}

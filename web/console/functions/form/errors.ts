import type { FieldError } from "../../api/types";
import { type Draft, partOf, pointerTo } from "./draft";

/** Messages by the JSON Pointer of the field that shows them. */
export type PlacedErrors = Map<string, string[]>;

/** Puts each error beside its field or, where that has no input of its own, beside the nearest one around it. */
export function placeErrors(errors: FieldError[], root: Draft): PlacedErrors {
  const placed: PlacedErrors = new Map();
  for (const { path, message } of errors) {
    const place = nearestField(path, root);
    const text = place === path ? message : `${path.slice(place.length + 1)}: ${message}`;
    placed.set(place, [...new Set(placed.get(place)).add(text)]);
  }
  return placed;
}

function nearestField(path: string, root: Draft): string {
  let draft: Draft | undefined = root;
  let place = "";
  for (const step of path.split("/").slice(1)) {
    const name = step.replaceAll("~1", "/").replaceAll("~0", "~");
    if (draft.kind === "group") draft = partOf(draft, name);
    else draft = draft.kind === "list" ? draft.items[Number(name)]?.draft : undefined;
    if (!draft) break;
    place = pointerTo(place, name);
  }
  return place;
}

/** Half a date reads as empty. It must not pass for a field that was left out. */
export function unfinishedInputs(form: HTMLFormElement): FieldError[] {
  return [...form.querySelectorAll("input")]
    .filter((input) => input.validity.badInput)
    .map((input) => ({
      path: input.dataset.path ?? "",
      message: "Enter the whole date.",
    }));
}

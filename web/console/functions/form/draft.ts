// What a member has entered in a form, and how it becomes arguments and back.

import { randomId } from "../../api/client";
import type { FieldError } from "../../api/types";
import { isObject, own } from "../../ui/json";
import { type Field, MOST_CHARS, type Scalar } from "./fields";
import { checkNumbersIn, readNumber } from "./numbers";

export type Draft =
  /** An object that has not been added. */
  | { kind: "absent" }
  /** The text of one input. For a choice it is the option's index. */
  | { kind: "input"; text: string }
  /** Stands in for any other kind, and holds whatever that kind's inputs cannot. */
  | { kind: "json"; text: string }
  | { kind: "list"; items: Item[] }
  /** Pairs, since a page may name a property `__proto__`, and a draft is stored as JSON. */
  | { kind: "group"; values: (readonly [name: string, draft: Draft])[] };

export interface Item {
  key: string;
  draft: Draft;
}

/** How many properties may appear at once without a press on "Add". */
const MOST_UNFOLDED = 200;

export function newItem(draft: Draft): Item {
  return { key: randomId(), draft };
}

export function partOf(group: Draft & { kind: "group" }, name: string): Draft | undefined {
  return group.values.find(([other]) => other === name)?.[1];
}

export function pointerTo(parent: string, step: string | number): string {
  return `${parent}/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

/** An untouched field. Required objects are unfolded, unless they contain themselves or there are too many. */
export function blankDraft(
  field: Field,
  required: boolean,
  room = { left: MOST_UNFOLDED },
  around: unknown[] = [],
): Draft {
  if (field.kind === "json") return { kind: "json", text: "" };
  if (field.kind === "list") return { kind: "list", items: [] };
  if (field.kind !== "group") return { kind: "input", text: required ? startingText(field) : "" };

  const identity = field.schema.properties;
  const folds = around.length > 0 && (field.nullable || room.left <= 0 || around.includes(identity));
  if (!required || folds) return { kind: "absent" };
  room.left -= field.properties().length;
  const values = field
    .properties()
    .map(({ name, field, required }) => [name, blankDraft(field, required, room, [...around, identity])] as const);
  return { kind: "group", values };
}

/** A default is only filled in where it cannot be what stops a run: an empty field would have stopped it too. */
function startingText(field: Field & Scalar): string {
  if (field.kind === "choice" && field.choices.length === 1) return "0";
  const emptyMayPass = field.nullable || field.kind === "text";
  const constrained = Object.keys(field.schema).some((key) => !UNCONSTRAINING.includes(key));
  const text = inputText(field, field.schema.default) ?? "";
  return (emptyMayPass && constrained) || text.length > MOST_CHARS ? "" : text;
}

const UNCONSTRAINING = ["type", "title", "description", "default", "examples"];

/** The text that makes an input produce exactly this value, if there is any. */
function inputText(field: Scalar, value: unknown): string | undefined {
  switch (field.kind) {
    case "choice": {
      const json = JSON.stringify(value);
      const index = field.choices.findIndex((choice) => JSON.stringify(choice.value) === json);
      return index < 0 ? undefined : String(index);
    }
    case "boolean":
      return typeof value === "boolean" ? String(value) : undefined;
    case "number":
    case "integer":
      return typeof value === "number" ? String(value) : undefined;
    case "text":
      // A text area turns a carriage return into a line feed.
      return typeof value === "string" && value !== "" && !value.includes("\r") ? value : undefined;
    case "date":
      return typeof value === "string" && utc(`${value}T00:00Z`)?.slice(0, 10) === value ? value : undefined;
    case "date-time": {
      if (typeof value !== "string" || utc(value) !== value) return undefined;
      const date = new Date(value);
      const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
      return utc(local) === value ? local : undefined;
    }
  }
}

function utc(time: string): string | undefined {
  return new Date(time).toJSON()?.replace(".000Z", "Z");
}

/** Fills a form with a value. Whatever its inputs cannot hold exactly is kept as JSON, so nothing is lost. */
export function toDraft(field: Field, required: boolean, value: unknown): Draft {
  if (value === undefined) return blankDraft(field, false);
  if (field.kind === "list") {
    if (Array.isArray(value) && (value.length > 0 || required)) {
      return { kind: "list", items: value.map((item) => newItem(toDraft(field.item(), true, item))) };
    }
  } else if (field.kind === "group") {
    const names = new Set(field.properties().map(({ name }) => name));
    if (isObject(value) && Object.keys(value).every((name) => names.has(name))) {
      const values = field
        .properties()
        .map(({ name, field, required }) => [name, toDraft(field, required, own(value, name))] as const);
      return { kind: "group", values };
    }
  } else if (field.kind !== "json") {
    const text = inputText(field, value);
    if (text !== undefined) return { kind: "input", text };
  }
  const meansEmpty = required && field.kind !== "json" && field.kind !== "list" && value === emptyValue(field);
  return meansEmpty ? blankDraft(field, false) : jsonDraft(value);
}

export function jsonDraft(value: unknown): Draft {
  return { kind: "json", text: JSON.stringify(value, null, 2) ?? "" };
}

/** The value that a draft stands for, which is undefined when it is not to be sent, and what could not be read. */
export function readDraft(
  field: Field,
  required: boolean,
  draft: Draft,
  path: string,
): { value: unknown; errors: FieldError[] } {
  const errors: FieldError[] = [];

  function read(field: Field, required: boolean, draft: Draft, path: string): unknown {
    if (draft.kind === "group" && field.kind === "group") {
      const entries = field.properties().map(({ name, field, required }) => {
        return [name, read(field, required, partOf(draft, name) ?? { kind: "absent" }, pointerTo(path, name))];
      });
      // Unlike assignment, this makes `__proto__` an ordinary property.
      return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
    }
    if (draft.kind === "list" && field.kind === "list") {
      if (draft.items.length === 0 && !required) return undefined;
      return draft.items.map((item, index) => {
        const before = errors.length;
        const value = read(field.item(), true, item.draft, pointerTo(path, index));
        if (value === undefined && errors.length === before) {
          errors.push({ path: pointerTo(path, index), message: "Fill in this item, or remove it." });
        }
        return value;
      });
    }
    if (!("text" in draft) || draft.text === "") return required ? emptyValue(field) : undefined;
    try {
      return draft.kind === "json" ? parseJson(draft.text) : parseInput(field, draft.text);
    } catch (error) {
      errors.push({ path, message: (error as Error).message });
      return undefined;
    }
  }

  return { value: read(field, required, draft, path), errors };
}

/** What a required field sends when it is left empty. Where that is nothing, the server reports it as missing. */
function emptyValue(field: Field): unknown {
  if (field.nullable) return null;
  if (field.kind === "text") return "";
  return field.kind === "boolean" ? false : undefined;
}

function parseInput(field: Field, text: string): unknown {
  switch (field.kind) {
    case "choice":
      return field.choices[Number(text)]?.value;
    case "boolean":
      return text === "true";
    case "number":
    case "integer":
      return readNumber(text);
    case "date-time":
      return utc(text) ?? text;
    default:
      return text;
  }
}

function parseJson(text: string): unknown {
  if (text.trim() === "") return undefined;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(`This is not valid JSON. ${(error as Error).message}`);
  }
  checkNumbersIn(text);
  return value;
}

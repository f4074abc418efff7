// Reads a page's JSON Schema as inputs. It validates nothing and runs no pattern: the server does that. Children are
// read only when asked for, so a recursive schema costs what is on the screen and no more.

import { isObject, type JsonObject, own } from "../../ui/json";

/** How many `$ref`s and wrappers may stand between a property and its type. */
const MOST_HOPS = 32;
// References let a small schema repeat one huge menu or text a thousand times, so a form has limits of its own.
const MOST_CHOICES = 5_000;
export const MOST_CHARS = 1_000;

interface Form {
  root: JsonObject;
  choicesLeft: number;
}

export interface Choice {
  label: string;
  value: unknown;
}

export interface Property {
  name: string;
  required: boolean;
  field: Field;
}

export type Scalar =
  { kind: "text" | "date" | "date-time" | "number" | "integer" | "boolean" } | { kind: "choice"; choices: Choice[] };

type Shape =
  Scalar | { kind: "list"; item: () => Field } | { kind: "group"; properties: () => Property[] } | { kind: "json" };

export type Field = Shape & {
  /** The keywords that apply, with references followed. */
  schema: JsonObject;
  nullable: boolean;
};

export function rootField(parameters: JsonObject): Field {
  const field = readField(parameters, { root: parameters, choicesLeft: MOST_CHOICES });
  // With nothing but `type: "object"` to go by, a nested value is free-form, but a function takes no arguments.
  const open = ["anyOf", "oneOf", "allOf", "additionalProperties", "patternProperties", "$ref"].some(
    (key) => parameters[key],
  );
  return field.kind === "json" && !open ? { ...field, kind: "group", properties: () => [] } : field;
}

function readField(source: unknown, form: Form): Field {
  const { schema, nullable } = unwrap(source, form.root);
  return { ...readShape(schema, form), schema, nullable };
}

/** Sees through `$ref`, an `allOf` of one, and "this or null". Outer keywords, such as a description, win. */
function unwrap(source: unknown, root: JsonObject) {
  let schema = isObject(source) ? source : {};
  let nullable = false;
  for (let hop = 0; hop < MOST_HOPS; hop++) {
    const { $ref, allOf, anyOf, oneOf, ...rest } = schema;
    const branches = list(anyOf ?? oneOf);
    const others = branches.filter((branch) => !(isObject(branch) && branch.type === "null"));
    let inner: unknown;
    if (typeof $ref === "string") inner = follow($ref, root);
    else if (list(allOf).length === 1) inner = list(allOf)[0];
    else if (others.length === 1) inner = others[0];
    if (!isObject(inner)) break;
    nullable ||= others.length < branches.length;
    schema = merge(inner, rest);
  }
  return { schema, nullable: nullable || list(schema.type).includes("null") };
}

function merge(inner: JsonObject, outer: JsonObject): JsonObject {
  const merged = { ...inner, ...outer };
  if (isObject(inner.properties) && isObject(outer.properties))
    merged.properties = { ...inner.properties, ...outer.properties };
  if (inner.required && outer.required)
    merged.required = [...new Set([...list(inner.required), ...list(outer.required)])];
  return merged;
}

function follow(ref: string, root: JsonObject): unknown {
  if (ref !== "#" && !ref.startsWith("#/")) return undefined;
  let target: unknown = root;
  for (const step of ref.split("/").slice(1)) {
    if (typeof target !== "object" || target === null) return undefined;
    target = own(target, decodeStep(step));
  }
  return target;
}

function decodeStep(step: string): string {
  try {
    return decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~");
  } catch {
    return step;
  }
}

function readShape(schema: JsonObject, form: Form): Shape {
  const choices = readChoices(schema, form.choicesLeft);
  form.choicesLeft -= choices.length;
  if (choices.length > 0) return { kind: "choice", choices };

  const types = [schema.type ?? (schema.properties ? "object" : [])].flat().filter((type) => type !== "null");
  const type = types.length === 1 ? types[0] : undefined;
  if (type === "string")
    return { kind: schema.format === "date" || schema.format === "date-time" ? schema.format : "text" };
  if (type === "number" || type === "integer" || type === "boolean") return { kind: type };
  if (type === "array" && isObject(schema.items) && !schema.prefixItems) {
    return { kind: "list", item: once(() => readField(schema.items, form)) };
  }
  const { properties } = schema;
  if (type === "object" && isObject(properties) && Object.keys(properties).length > 0) {
    return { kind: "group", properties: once(() => readProperties(properties, new Set(list(schema.required)), form)) };
  }
  return { kind: "json" };
}

function readProperties(properties: JsonObject, required: Set<unknown>, form: Form): Property[] {
  return Object.entries(properties)
    .filter(([, source]) => source !== false)
    .map(([name, source]) => ({ name, required: required.has(name), field: readField(source, form) }));
}

function readChoices(schema: JsonObject, most: number): Choice[] {
  if (Array.isArray(schema.enum)) return schema.enum.length > most ? [] : schema.enum.map((value) => choice(value));
  if ("const" in schema) return [choice(schema.const)];
  const branches = list(schema.anyOf ?? schema.oneOf);
  if (!branches.every(isObject) || !branches.every((branch) => "const" in branch || branch.type === "null")) return [];
  return branches.map((branch) => choice(branch.const ?? null, branch.title));
}

function choice(value: unknown, title?: unknown): Choice {
  return { value, label: show(typeof title === "string" ? title : value) };
}

/** A value in a line of text. */
export function show(value: unknown): string {
  const text = typeof value === "string" && value.trim() !== "" ? value : JSON.stringify(value);
  return text.length > MOST_CHARS ? `${text.slice(0, MOST_CHARS)}…` : text;
}

function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

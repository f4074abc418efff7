// The rules for one declaration, and the advice about it.

import type { Callable, Handler } from "../contract";
import { DESCRIPTION_CHARS, FUNCTION_NAME_CHARS, REGISTERED_DESCRIPTION_CHARS } from "../limits";
import type { CallerKind, Declaration } from "../protocol";
import { byteLength, describeError, isObject, longerThan, toJson, wellFormed } from "../text";
import { warn } from "./warn";

export type PageFunction = Callable & {
  manifest: Omit<Declaration, "takes_argument">;
  takesArgument: boolean;
  /** Declared by `register`, and so replaced by the next one. */
  registered: boolean;
  hasSchema: boolean;
  bytes: number;
};

const CALLERS: CallerKind[] = ["member", "api", "ai", "flow"];

export function check(holds: unknown, rule: string): asserts holds {
  if (!holds) throw new Error(rule);
}

function isObjectSchema(schema: unknown) {
  if (!isObject(schema)) return false;
  return "type" in schema ? [schema.type].flat().includes("object") : "properties" in schema || "$ref" in schema;
}

function schemaJson(parameters: unknown) {
  try {
    return toJson(parameters);
  } catch (error) {
    throw new Error(`its parameters must be JSON (${describeError(error)})`);
  }
}

/**
 * `length` alone cannot tell `({ id }, { signal })` from `(_, { signal })`, and is 0 for `({ id } = {})`. So the source
 * is asked whether the first parameter is taken apart, or used under a name that has no `_` first.
 */
function takesArgument(handler: Handler) {
  const source = String(handler);
  const first = /^[^(]*?=>|\(\s*({\s*[^\s}]|(?!_)[\w$]+|)/.exec(source)?.[1];
  const isUsed = first && (first[0] === "{" || source.split(/[^\w$]+/).filter((word) => word === first)[1]);
  return Boolean(isUsed) || handler.length === 1;
}

/** Copies what the page gave, so that changing it later changes nothing. Throws the rule that it broke. */
export function readDeclaration(given: Record<string, unknown>, handler: Handler, registered: boolean): PageFunction {
  const { name, confirm, callers = registered ? ["member", "api"] : CALLERS } = given;
  const description = given.description ?? "";
  check(typeof name === "string" && name, "it needs a name");
  check(typeof description === "string", "its description must be text");
  if (registered) {
    check(
      /^[A-Za-z_]\w{0,63}$/.test(name),
      "its name must be at most 64 ASCII letters, digits or _, with no digit first",
    );
    check(description.trim(), "it needs a description");
  }
  const descriptionChars = registered ? REGISTERED_DESCRIPTION_CHARS : DESCRIPTION_CHARS;
  check(!longerThan(name, FUNCTION_NAME_CHARS), `its name is over ${FUNCTION_NAME_CHARS} characters`);
  check(!longerThan(description, descriptionChars), `its description is over ${descriptionChars} characters`);
  check(
    Array.isArray(callers) && callers.every((caller) => CALLERS.includes(caller)),
    `its callers must be a list of ${CALLERS.join(", ")}`,
  );
  const parameters = schemaJson(given.parameters);
  return {
    manifest: {
      name: wellFormed(name),
      description,
      parameters: parameters === "null" ? null : parameters,
      callers: CALLERS.filter((caller) => callers.includes(caller)),
      read_only: Boolean(given.readOnly),
      sensitive: Boolean(given.sensitive),
      confirm: Boolean(confirm) || confirm === "",
    },
    takesArgument: takesArgument(handler),
    handler: handler.bind(given),
    confirm,
    registered,
    hasSchema: isObjectSchema(JSON.parse(parameters)),
    bytes: byteLength(toJson({ name, description, parameters: JSON.parse(parameters) })),
  };
}

/** The server spells a name that has no ASCII letter or digit in Latin letters, which keeps such names apart. */
const modelName = (name: string) =>
  /[a-z0-9]/i.test(name)
    ? name
        .toLowerCase()
        .replace(/[^a-z0-9_-]/gu, "_")
        .slice(0, 64)
    : name.toLowerCase();

/** Warns of what is legal but probably a mistake. */
export function advise(functions: Iterable<PageFunction>) {
  const offered = new Map<string, string>();
  for (const { manifest, takesArgument, hasSchema } of functions) {
    const { name } = manifest;
    if (!manifest.description?.trim()) warn(`"${name}" has no description, so callers must guess what it does.`);
    if (takesArgument && !hasSchema) {
      warn(`"${name}" takes an argument but has no object schema as its parameters, so it always gets {}.`);
    }
    const seenAs = modelName(name);
    const other = offered.get(seenAs);
    if (other) warn(`"${name}" and "${other}" are both "${seenAs}" to a model. Rename one.`);
    else offered.set(seenAs, name);
  }
}

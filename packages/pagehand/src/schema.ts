// A function's parameters: a schema library's object (https://standardschema.dev), or plain JSON Schema.

type Issue = { readonly message: string; readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] };
type Verdict<Output> = { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** The part of Standard JSON Schema, and of Standard Schema, that is used here. */
export interface StandardJsonSchema<Input = unknown, Output = Input> {
  readonly "~standard": {
    readonly types?: { readonly input: Input; readonly output: Output };
    readonly jsonSchema: { input(options: { target: "draft-2020-12" }): Record<string, unknown> };
    readonly validate?: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
  };
}

export type JsonSchema = { readonly [keyword: string]: unknown; readonly "~standard"?: undefined };

export type Schema = StandardJsonSchema<object, unknown> | JsonSchema;

type Arguments<S, Side extends "input" | "output"> = [S] extends [undefined]
  ? Record<never, never>
  : [S] extends [StandardJsonSchema<unknown, unknown>]
    ? NonNullable<S["~standard"]["types"]>[Side]
    : Record<string, unknown>;

/** What a caller sends. */
export type Input<S> = Arguments<S, "input">;
/** What a handler gets: the input, after the schema's defaults and transforms. */
export type Output<S> = Arguments<S, "output">;

const converted = new WeakMap<object, object>();

/** Throws if the library cannot express the schema in JSON. */
export function toJsonSchema(schema: Schema): object {
  const standard = schema["~standard"];
  if (!standard) return schema;
  if (!standard.jsonSchema) throw new Error("this schema does not implement Standard JSON Schema");
  const json = converted.get(schema) ?? standard.jsonSchema.input({ target: "draft-2020-12" });
  converted.set(schema, json);
  return json;
}

/** The server has checked the JSON Schema. This adds what that cannot hold: defaults, transforms and refinements. */
export async function parse(schema: Schema | undefined, args: unknown) {
  const verdict = await schema?.["~standard"]?.validate?.(args);
  if (!verdict) return args;
  if (!verdict.issues) return verdict.value;
  throw new Error(`The arguments were refused. ${Array.from(verdict.issues, describe).join("; ")}`);
}

function describe({ path = [], message }: Issue) {
  const keys = Array.from(path, (step) => String(typeof step === "object" ? step.key : step));
  return keys.length > 0 ? `${keys.join(".")}: ${message}` : message;
}

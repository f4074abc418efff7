export { type CallerKind, type Command, type Events, on, push } from "./commands.js";
export { type CallContext, defineFunction, type PageFunction } from "./functions.js";
export { type LoadOptions, load, type ReadyMadeFunction } from "./load.js";
export type { JsonSchema, Schema, StandardJsonSchema } from "./schema.js";

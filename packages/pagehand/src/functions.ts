import { type CallerKind, enqueue } from "./commands.js";
import { type Input, type Output, parse, type Schema, toJsonSchema } from "./schema.js";

export interface CallContext {
  callId: string;
  caller: CallerKind;
  /** Aborts when the call ends, however it ends. */
  signal: AbortSignal;
}

export interface PageFunction<S extends Schema | undefined = undefined> {
  /** Any text of 1 to 128 characters. It replaces an earlier function of that name. */
  name: string;
  /** Tells people and models when to call it. At most 2,000 characters. */
  description: string;
  /** An object schema from Zod, ArkType or another Standard JSON Schema library, or plain JSON Schema. */
  parameters?: S;
  /** All four by default. */
  callers?: readonly CallerKind[];
  /** Tells callers that it changes nothing. */
  readOnly?: boolean;
  /** Its arguments and result are never stored. */
  sensitive?: boolean;
  /** Asks the visitor first. A function gets the arguments as they were sent, and returns the question. */
  confirm?: boolean | string | ((args: Input<S>) => string);
  /** The caller and the visitor both see what it returns or throws. */
  handler: (args: Output<S>, context: CallContext) => unknown;
}

/** What the server learns of a function. */
export function manifestOf<S extends Schema | undefined>(definition: PageFunction<S>) {
  const { name, description, parameters, callers, readOnly, sensitive, confirm } = definition;
  // Converted as the widget reads it, so a schema that fails is reported like any other bad declaration.
  const schema = parameters && { toJSON: () => toJsonSchema(parameters) };
  return { name, description, parameters: schema, callers, readOnly, sensitive, confirm };
}

/** The widget reads a handler's source, to warn of arguments that have no schema. It must not read a wrapper's. */
export function standInFor<F extends (...args: never[]) => unknown>(handler: F, wrapper: F): F {
  return Object.assign(wrapper, { toString: () => String(handler) });
}

/** Declares a function, before or after `load`. Returns a function that removes it. */
export function defineFunction<S extends Schema | undefined = undefined>(definition: PageFunction<S>): () => void {
  const controller = new AbortController();
  async function handler(args: unknown, context: CallContext) {
    const parsed = await parse(definition.parameters, args);
    // A refinement can outlast the call.
    context.signal.throwIfAborted();
    return definition.handler(parsed as Output<S>, context);
  }
  const manifest = { ...manifestOf(definition), signal: controller.signal };
  enqueue(["define", "function", [manifest, standInFor<typeof definition.handler>(definition.handler, handler)]]);
  return () => controller.abort();
}

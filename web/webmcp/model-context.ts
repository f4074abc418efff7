// What Chromium's WebMCP and the polyfill have in common, and where they differ.

import { isObject } from "../widget/text";

/** Newer browsers give a class instance with null for what is absent, so fields are read one by one. */
export type Tool = {
  name: string;
  description: string;
  inputSchema?: object | string | null;
  annotations?: { readOnlyHint?: boolean; consequentialHint?: boolean } | null;
  origin?: string | null;
};

export type ModelContext = EventTarget & {
  getTools(): Promise<Tool[]>;
  executeTool(tool: Tool, input: unknown, options: { signal: AbortSignal }): Promise<string | null>;
};

export const findModelContext = () => (document as { modelContext?: ModelContext }).modelContext;

function parseIfJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/**
 * A browser gives a tool with no hints as having no `annotations`, and otherwise lists each hint that it knows. A
 * polyfill may have dropped the hint. Then any tool that changes something could be one that the page marked.
 */
function needsConfirmation(context: ModelContext, { annotations }: Tool) {
  const isNative = /executeTool\(\) \{\s*\[native code\]/.test(String(context.executeTool));
  if (isNative && !annotations) return false;
  return annotations?.consequentialHint ?? !annotations?.readOnlyHint;
}

export function manifestOf(context: ModelContext, tool: Tool) {
  const { name, description, inputSchema, annotations } = tool;
  return {
    name,
    description,
    parameters: typeof inputSchema === "string" ? parseIfJson(inputSchema) : inputSchema,
    readOnly: Boolean(annotations?.readOnlyHint),
    confirm: needsConfirmation(context, tool),
  };
}

/** Many tools answer as MCP's do. That envelope would hide a failure, and clutter the visitor's chat. */
function unwrap(result: unknown) {
  if (!isObject(result) || !Array.isArray(result.content)) return result;
  if (!Object.keys(result).every((key) => ["content", "structuredContent", "isError", "_meta"].includes(key))) {
    return result;
  }
  const texts = result.content.flatMap((part) => (part?.type === "text" ? String(part.text) : []));
  if (result.isError) throw new Error(texts.join("\n") || "The tool reported an error.");
  const onlyText = texts.length > 0 && texts.length === result.content.length;
  return result.structuredContent ?? (onlyText ? parseIfJson(texts.join("\n")) : result);
}

export async function execute(context: ModelContext, tool: Tool, args: unknown, signal: AbortSignal) {
  // Chromium takes an object and the polyfill takes JSON text. This is both.
  const json = JSON.stringify(args);
  const input = Object.defineProperty(JSON.parse(json), Symbol.toPrimitive, { value: () => json });
  const text = await context.executeTool(tool, input, { signal });
  return text === null || text === "undefined" ? null : unwrap(parseIfJson(text));
}

// Text as the server measures and accepts it: well-formed, and counted in code points or UTF-8 bytes.

/** Like `JSON.stringify`, with lone surrogates repaired. Throws for a value that JSON cannot hold. */
export function toJson(value: unknown): string {
  const json: string | undefined = JSON.stringify(value ?? null);
  if (json === undefined) throw new TypeError(`JSON cannot hold this ${typeof value}`);
  // Only lone surrogates are escaped this way. Matching `\\` too keeps an escaped backslash from starting one.
  return json.replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash) => backslash ?? "\ufffd");
}

export const wellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, "\ufffd");

export const byteLength = (text: string) => new TextEncoder().encode(text).length;

export const longerThan = (text: string, chars: number) => [...text.slice(0, 2 * chars + 1)].length > chars;

export const cut = (text: string, chars: number) =>
  longerThan(text, chars) ? `${[...text.slice(0, 2 * chars)].slice(0, chars - 1).join("")}…` : text;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Words for anything that can be thrown. */
export function describeError(error: unknown): string {
  try {
    const message = isObject(error) ? error.message : error;
    if (typeof message === "string" && message) return message;
    return error instanceof Error ? error.name : `It threw ${toJson(error)}.`;
  } catch {
    return "It threw a value that cannot be read.";
  }
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export const randomId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("-");

/** The warning for a function that the page or the server has left out. */
export const notDeclared = (name: string, reason: string) =>
  `"${name}" was not declared: ${reason.replace(/\.$/, "")}.`;

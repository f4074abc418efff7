import createClient from "openapi-fetch";
import type { paths } from "../../shared/api.generated";
import type { List } from "./types";

/** A request on a connection that died without closing would never end. One that is safe to repeat is given up. */
const ANSWER_WAIT_MS = 30_000;

export const api = createClient<paths>({
  baseUrl: "/api/v1",
  headers: { "X-Pagehand-Console": "1" },
  fetch: (request) =>
    request.method === "GET" || request.headers.has("Idempotency-Key")
      ? fetch(request, { signal: AbortSignal.any([request.signal, AbortSignal.timeout(ANSWER_WAIT_MS)]) })
      : fetch(request),
});

/** A request that failed. Its message is a sentence to show, and its status is 0 when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** The server's stable name for the problem. */
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Whether the server turned the request down, so that it had no effect and repeating it will not help. */
export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && error.status >= 400 && error.status < 500;
}

/** The body of a successful answer. Anything else is thrown as an `ApiError`. */
export async function body<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await request.catch(() => {
    throw new ApiError(0, "The server cannot be reached. Check your connection and try again.");
  });
  if (response.ok) return data as T;
  // A proxy's error page has neither.
  const { detail, code } = (error ?? {}) as { detail?: unknown; code?: unknown };
  const message = typeof detail === "string" ? detail : `The server answered ${response.status}.`;
  throw new ApiError(response.status, message, typeof code === "string" ? code : undefined);
}

/** Waits for a deletion. What is already gone counts as deleted: an earlier try, or a colleague, got there first. */
export async function deletion(request: Parameters<typeof body>[0]): Promise<void> {
  await body(request).catch((error) => {
    if (!(isRefusal(error) && error.status === 404)) throw error;
  });
}

export const MOST_ITEMS = 200;

/** Reads a short list, such as the sites, to its end. */
export async function readAll<T>(read: (query: { limit: number; cursor?: string }) => Promise<List<T>>): Promise<T[]> {
  const items: T[] = [];
  let cursor: string | undefined;
  do {
    const list = await read({ limit: MOST_ITEMS, cursor });
    items.push(...list.items);
    cursor = list.next_cursor ?? undefined;
  } while (cursor);
  return items;
}

/** How an infinite query follows a list's cursors. */
export const byCursor = {
  initialPageParam: undefined as string | undefined,
  getNextPageParam: (last: { next_cursor: string | null }) => last.next_cursor,
};

/** `crypto.randomUUID` is missing where the console is served over plain HTTP. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The options that send a file as it is. The generated types take a file's bytes to be a string. */
export function fileBody(file: File, mediaType: string) {
  return { body: "", bodySerializer: () => file, headers: { "Content-Type": mediaType } };
}

import { MutationCache, type Query, QueryCache, QueryClient, type QueryKey } from "@tanstack/react-query";
import { isRefusal } from "./client";
import { type Pace, Pacer } from "./pacing";

function noticeEndedSession(error: unknown) {
  if (isRefusal(error) && error.status === 401) refresh(["session"]);
}

function onFailedRead(error: unknown, query: Query) {
  noticeEndedSession(error);
  if (!isRefusal(error) || error.status === 429) pacerOf(query).retryLater();
  // It may have been erased, so nothing may go on showing it.
  else if (error.status === 403 || error.status === 404) query.setState({ data: undefined });
}

export const cache = new QueryClient({
  queryCache: new QueryCache({ onError: (error, query) => onFailedRead(error, query as Query) }),
  mutationCache: new MutationCache({ onError: noticeEndedSession }),
  defaultOptions: {
    queries: {
      // The server may be on this machine, whatever the browser thinks of the network.
      networkMode: "always",
      // It copies objects by assignment, which would lose a page's property named `__proto__`.
      structuralSharing: false,
      retry: (failures, error) => failures < 1 && !isRefusal(error),
    },
    mutations: { networkMode: "always" },
  },
});

const pacers = new WeakMap<Query, Pacer>();

function pacerOf(query: Query): Pacer {
  const read = () => cache.invalidateQueries({ predicate: (other) => other === query });
  const pacer = pacers.get(query) ?? new Pacer(query, read);
  pacers.set(query, pacer);
  return pacer;
}

/** One that is not on the screen is only marked, and is read when it next is. */
export async function readAgain(query: Query, pace: Pace): Promise<void> {
  if (query.isActive() || query.state.fetchStatus !== "idle") await pacerOf(query).ask(pace);
  else query.invalidate();
}

/** Reads the queries under a key again, so that the member's own change shows even while the socket is down. */
export async function refresh(queryKey: QueryKey): Promise<void> {
  const queries = cache.getQueryCache().findAll({ queryKey });
  await Promise.all(queries.map((query) => readAgain(query, "now")));
}

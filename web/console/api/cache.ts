import { hashKey, MutationCache, QueryCache, QueryClient, type QueryKey } from "@tanstack/react-query";
import { isRefusal } from "./client";

const PAUSE_BETWEEN_READS_MS = 200;
const RETRY_FAILED_READ_MS = 5_000;

function noticeEndedSession(error: unknown) {
  if (isRefusal(error) && error.status === 401) refresh(["session"]);
}

export const cache = new QueryClient({
  queryCache: new QueryCache({ onError: noticeEndedSession }),
  mutationCache: new MutationCache({ onError: noticeEndedSession }),
  defaultOptions: {
    queries: {
      // The server may be on this machine, whatever the browser thinks of the network.
      networkMode: "always",
      // It copies objects by assignment, which would lose a page's property named `__proto__`.
      structuralSharing: false,
      retry: (failures, error) => failures < 1 && !isRefusal(error),
      refetchInterval: ({ state }) => (state.error && !isRefusal(state.error) ? RETRY_FAILED_READ_MS : false),
    },
    mutations: { networkMode: "always" },
  },
});

const refreshing = new Map<string, { due: boolean }>();

/**
 * Reads the queries under a key again, because they changed on the server.
 *
 * A read that is under way may be older than the change, so it is followed by another. It is not cancelled, or steady
 * changes would let none finish. Changes that arrive meanwhile share that next read.
 */
export async function refresh(queryKey: QueryKey): Promise<void> {
  const id = hashKey(queryKey);
  const running = refreshing.get(id);
  if (running) {
    running.due = true;
    return;
  }
  const state = { due: true };
  refreshing.set(id, state);
  while (state.due) {
    for (let reads = readsUnderWay(queryKey); reads.length > 0; reads = readsUnderWay(queryKey)) {
      await Promise.allSettled(reads);
      await pause(0);
    }
    state.due = false;
    await cache.invalidateQueries({ queryKey });
    await pause(PAUSE_BETWEEN_READS_MS);
  }
  refreshing.delete(id);
}

function readsUnderWay(queryKey: QueryKey) {
  return cache
    .getQueryCache()
    .findAll({ queryKey, fetchStatus: "fetching" })
    .map((query) => query.promise);
}

function pause(ms: number) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

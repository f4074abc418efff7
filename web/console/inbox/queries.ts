import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import type { paths } from "../../shared/api.generated";
import { cache } from "../api/cache";
import { api, body, byCursor, MOST_ITEMS, readAll } from "../api/client";
import type { Entry } from "../api/types";

export type ListFilter = NonNullable<paths["/conversations"]["get"]["parameters"]["query"]>;

export function countsQuery(site: string | undefined) {
  return queryOptions({
    queryKey: ["conversations", "counts", site],
    queryFn: () => body(api.GET("/inbox", { params: { query: { site } } })),
    meta: { follows: ["conversations"], urgent: true },
  });
}

export function siteMembersQuery(key: string) {
  return queryOptions({
    queryKey: ["members", key],
    queryFn: () => readAll((query) => body(api.GET("/sites/{key}/members", { params: { path: { key }, query } }))),
  });
}

export function conversationsQuery(filter: ListFilter) {
  return infiniteQueryOptions({
    queryKey: ["conversations", filter],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/conversations", { params: { query: { ...filter, limit: 50, cursor } } })),
    // A search costs more, and its results should hold still.
    meta: { follows: ["conversations", "presence"], urgent: !filter.q },
    ...byCursor,
  });
}

export function conversationQuery(id: string) {
  return queryOptions({
    queryKey: ["conversation", id],
    queryFn: () => body(api.GET("/conversations/{id}", { params: { path: { id } } })),
  });
}

export function pagesQuery(id: string) {
  return queryOptions({
    queryKey: ["pages", id],
    queryFn: () => body(api.GET("/conversations/{id}/pages", { params: { path: { id } } })),
  });
}

export function functionsQuery(id: string) {
  return queryOptions({
    queryKey: ["functions", id],
    queryFn: () => body(api.GET("/conversations/{id}/functions", { params: { path: { id } } })),
  });
}

/** The threads that have been read whole since the socket last opened. */
let inStep = new Set<string>();

/** The server may have been restored from a backup meanwhile, and then lacks entries that are known here. */
export function doubtThreads() {
  inStep = new Set();
}

/** A whole thread in order. Each read asks only for what has changed since the last. */
export function entriesQuery(id: string) {
  const queryKey = ["entries", id];
  return queryOptions({
    queryKey,
    queryFn: async () => {
      const trusted = inStep;
      const known = (trusted.has(id) && cache.getQueryData<Entry[]>(queryKey)) || [];
      const bySeq = new Map(known.map((entry) => [entry.seq, entry]));
      let revision = known.reduce((latest, entry) => Math.max(latest, entry.revision), 0);
      for (let more = true; more; ) {
        const query = { after_revision: revision, limit: MOST_ITEMS };
        const list = await body(api.GET("/conversations/{id}/entries", { params: { path: { id }, query } }));
        for (const entry of list.items) bySeq.set(entry.seq, entry);
        revision = list.items.at(-1)?.revision ?? revision;
        more = list.next_cursor !== null;
      }
      trusted.add(id);
      return [...bySeq.values()].sort((a, b) => a.seq - b.seq);
    },
  });
}

import { type InfiniteData, infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, body, byCursor, readAll } from "../api/client";
import type { Call, List } from "../api/types";
import { type Filters, toQuery } from "./filters";

export function readCalls(filters: Filters, limit: number, cursor?: string) {
  return body(api.GET("/calls", { params: { query: { ...toQuery(filters), limit, cursor } } }));
}

interface Stretch extends List<Call> {
  /** The id of the newest call at the first read that found any. */
  top: string | undefined;
}

/** Its rows stay true, but no newer ones come in to move them while someone reads. Another `showing` brings those. */
export function callsQuery(filters: Filters, showing: number) {
  return infiniteQueryOptions({
    queryKey: ["calls", filters, showing],
    queryFn: async ({ pageParam, client, queryKey }): Promise<Stretch> => {
      const top = client.getQueryData<InfiniteData<Stretch>>(queryKey)?.pages[0]?.top;
      // A cursor is the id that all rows sort below.
      const calls = await readCalls(filters, 50, pageParam ?? (top && `${top}0`));
      return { ...calls, top: top ?? calls.items[0]?.id };
    },
    meta: { follows: ["conversations"] },
    placeholderData: keepPreviousData,
    gcTime: 0,
    ...byCursor,
  });
}

export function newestCallQuery(filters: Filters) {
  return queryOptions({
    queryKey: ["calls", filters, "newest"],
    queryFn: async () => (await readCalls(filters, 1)).items[0]?.id ?? "",
    meta: { follows: ["conversations"] },
  });
}

export function callQuery({ id, conversation }: Pick<Call, "id" | "conversation">) {
  return queryOptions({
    queryKey: ["calls", conversation, id],
    queryFn: () => body(api.GET("/calls/{id}", { params: { path: { id } } })),
  });
}

export const removedMembersQuery = queryOptions({
  queryKey: ["removed-members"],
  queryFn: () => readAll((query) => body(api.GET("/members", { params: { query: { ...query, removed: true } } }))),
});

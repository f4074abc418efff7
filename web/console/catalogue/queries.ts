import { queryOptions } from "@tanstack/react-query";
import { cache } from "../api/cache";
import { api, body, deletion } from "../api/client";

export function reportQuery(key: string) {
  return queryOptions({
    queryKey: ["site-functions", key],
    queryFn: () => body(api.GET("/sites/{key}/functions", { params: { path: { key } } })),
    meta: { follows: ["functions", "conversations"] },
  });
}

export function findingsQuery(key: string) {
  return queryOptions({
    queryKey: ["findings", key],
    queryFn: async () => (await body(api.GET("/sites/{key}/findings", { params: { path: { key } } }))).items,
    meta: { follows: ["functions", "conversations", "flow"] },
  });
}

export async function forgetFunction(key: string, name: string) {
  await deletion(api.DELETE("/sites/{key}/functions", { params: { path: { key }, query: { name } } }));
  await readAgain(key);
}

function readAgain(key: string) {
  return Promise.all([cache.invalidateQueries(reportQuery(key)), cache.invalidateQueries(findingsQuery(key))]);
}

/** The name goes in the query, because it may be any text. */
export function functionPath(key: string, name: string): string {
  return `/sites/${key}/functions?${new URLSearchParams({ name })}`;
}

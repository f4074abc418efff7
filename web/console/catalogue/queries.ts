import { queryOptions } from "@tanstack/react-query";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { Policy } from "../api/types";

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

/** The server replaces a policy whole, so the change goes onto its latest and not onto what this tab last read. */
export async function changePolicy(key: string, name: string, change: Policy) {
  const params = { path: { key } };
  const { items } = await body(api.GET("/sites/{key}/policies", { params }));
  const policy = { ...items.find((item) => item.name === name)?.policy, ...change };
  await body(api.PUT("/sites/{key}/policies", { params, body: { name, policy } }));
  await readAgain(key);
}

export async function forgetFunction(key: string, name: string) {
  await body(api.DELETE("/sites/{key}/functions", { params: { path: { key }, query: { name } } }));
  await readAgain(key);
}

function readAgain(key: string) {
  return Promise.all([cache.invalidateQueries(reportQuery(key)), cache.invalidateQueries(findingsQuery(key))]);
}

/** The name goes in the query, because it may be any text. */
export function functionPath(key: string, name: string): string {
  return `/sites/${key}/functions?${new URLSearchParams({ name })}`;
}

import { queryOptions } from "@tanstack/react-query";
import { api, body, readAll } from "./client";

export const sitesQuery = queryOptions({
  queryKey: ["sites"],
  queryFn: () => readAll((query) => body(api.GET("/sites", { params: { query } }))),
  staleTime: 10_000,
});

export const membersQuery = queryOptions({
  queryKey: ["members"],
  queryFn: () => readAll((query) => body(api.GET("/members", { params: { query } }))),
});

export const tokensQuery = queryOptions({
  queryKey: ["tokens"],
  queryFn: () => readAll((query) => body(api.GET("/tokens", { params: { query } }))),
  meta: { follows: ["credentials"] },
});

/** False while they are only invited. */
export const hasJoined = (member: { has_password: boolean; has_sso: boolean }) => member.has_password || member.has_sso;

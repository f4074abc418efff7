import { queryOptions } from "@tanstack/react-query";
import { api, body, readAll } from "./client";

export function cannedRepliesQuery(key: string) {
  return queryOptions({
    queryKey: ["canned-replies", key],
    queryFn: async () => {
      const replies = await readAll((query) =>
        body(api.GET("/sites/{key}/canned-replies", { params: { path: { key }, query } })),
      );
      return replies.sort((a, b) => a.name.localeCompare(b.name));
    },
  });
}

export function passagesQuery(key: string, q: string) {
  return queryOptions({
    queryKey: ["articles", key, "passages", q],
    queryFn: () => body(api.GET("/sites/{key}/passages", { params: { path: { key }, query: { q } } })),
    enabled: q !== "",
  });
}

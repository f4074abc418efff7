import { queryOptions } from "@tanstack/react-query";
import { api, body, readAll } from "../api/client";

export const savedViewsQuery = queryOptions({
  queryKey: ["saved-views"],
  queryFn: () => readAll((query) => body(api.GET("/saved-views", { params: { query } }))),
  meta: { follows: ["saved_views"], urgent: true },
});

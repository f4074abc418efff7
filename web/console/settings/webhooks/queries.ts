import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, body, byCursor, readAll } from "../../api/client";
import type { DeliveryStatus } from "../../api/types";

export const webhooksQuery = (key: string) =>
  queryOptions({
    queryKey: ["webhooks", key],
    queryFn: () => readAll((query) => body(api.GET("/sites/{key}/webhooks", { params: { path: { key }, query } }))),
  });

export const deliveriesQuery = (id: string, status?: DeliveryStatus) =>
  infiniteQueryOptions({
    queryKey: ["webhooks", id, "deliveries", status],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/webhooks/{id}/deliveries", { params: { path: { id }, query: { status, limit: 25, cursor } } })),
    meta: { follows: ["deliveries"] },
    ...byCursor,
  });

import { queryOptions } from "@tanstack/react-query";
import type { components } from "../../shared/api.generated";
import { api, body } from "../api/client";

export type Choices = components["schemas"]["AlertSettings"]["choices"];
export type Device = components["schemas"]["AlertDevice"];

export const alertsQuery = queryOptions({
  queryKey: ["alerts"],
  queryFn: () => body(api.GET("/alerts")),
  meta: { follows: ["alerts"], urgent: true },
});

import { queryOptions, skipToken } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { readFlow } from "./model/layout";

/** The part of JSON Schema that the server describes a flow's settings with. */
export interface SettingSchema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: string[];
  pattern?: string;
  minimum?: number;
  maximum?: number;
  maxItems?: number;
  maxLength?: number;
}

export interface SettingsSchema {
  description: string;
  properties: Record<string, SettingSchema>;
  required?: string[];
}

export interface FlowSchema extends SettingsSchema {
  $defs: Record<string, SettingsSchema>;
}

export const schemaQuery = queryOptions({
  queryKey: ["flow-schema"],
  queryFn: async () => (await body(api.GET("/flows/schema"))) as unknown as FlowSchema,
  staleTime: Infinity,
});

export const resourcesQuery = queryOptions({
  queryKey: ["flow-resources"],
  queryFn: () => body(api.GET("/flows/resources")),
});

export function versionQuery(key: string, version: number | undefined) {
  return queryOptions({
    queryKey: ["flow-version", key, version],
    queryFn:
      version === undefined
        ? skipToken
        : async () =>
            readFlow(
              await body(api.GET("/sites/{key}/flow/versions/{version}", { params: { path: { key, version } } })),
            ),
    staleTime: Infinity,
  });
}

/** A step is recorded without a change to the conversation, so no frame announces it. */
const FOLLOW_RUN_MS = 1_000;
const FOLLOW_WAIT_MS = 4_000;

export function traceQuery(id: string | undefined) {
  return queryOptions({
    queryKey: ["trace", id],
    queryFn: id === undefined ? skipToken : () => body(api.GET("/runs/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state }) =>
      state.data?.status === "running" ? FOLLOW_RUN_MS : state.data?.status === "waiting" && FOLLOW_WAIT_MS,
  });
}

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
  staleTime: "static",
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
    staleTime: "static",
  });
}

export function traceQuery(id: string | undefined) {
  return queryOptions({
    queryKey: ["trace", id],
    queryFn: id === undefined ? skipToken : () => body(api.GET("/runs/{id}", { params: { path: { id } } })),
  });
}

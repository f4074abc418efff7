import { queryOptions } from "@tanstack/react-query";
import type { components } from "../../shared/api.generated";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";

type Schemas = components["schemas"];

export type Attempt = Schemas["ScenarioAttempt"];
export type Outcome = Schemas["ScenarioOutcome"];
export type Result = Schemas["ScenarioResult"];
export type ScenarioRun = Schemas["ScenarioRun"];
export type Standing = Schemas["ScenarioStanding"];

/** Each scenario of the site, with what came of it last. */
export function standingsQuery(key: string) {
  return queryOptions({
    queryKey: ["scenarios", key, "standings"],
    queryFn: async () => (await body(api.GET("/sites/{key}/scenario-results", { params: { path: { key } } }))).items,
    meta: { follows: ["scenarios", "flow"], urgent: true },
  });
}

export function runsQuery(key: string) {
  return queryOptions({
    queryKey: ["scenarios", key, "runs"],
    queryFn: async () => (await body(api.GET("/sites/{key}/scenario-runs", { params: { path: { key } } }))).items,
    meta: { follows: ["scenarios", "flow"], urgent: true },
  });
}

export function resultsQuery(key: string, id: string) {
  return queryOptions({
    queryKey: ["scenarios", key, "results", id],
    queryFn: () => body(api.GET("/sites/{key}/scenario-runs/{id}", { params: { path: { key, id } } })),
    meta: { follows: ["scenarios"], urgent: true },
  });
}

export function attemptsQuery(key: string, id: string, scenario: string) {
  const params = { path: { key, id, scenario } };
  return queryOptions({
    queryKey: ["scenarios", key, "attempts", id, scenario],
    queryFn: async () =>
      (await body(api.GET("/sites/{key}/scenario-runs/{id}/scenarios/{scenario}", { params }))).items,
    meta: { follows: ["scenarios"], urgent: true },
  });
}

/** The run goes on in the server, whatever becomes of this tab. */
export async function startRun(key: string, wanted: Schemas["RunScenarios"]): Promise<void> {
  try {
    await body(api.POST("/sites/{key}/scenario-runs", { params: { path: { key } }, body: { ...wanted, wait: false } }));
  } finally {
    await refresh(["scenarios", key]);
  }
}

export async function stopRun(key: string, id: string): Promise<void> {
  await body(api.POST("/sites/{key}/scenario-runs/{id}/stop", { params: { path: { key, id } } }));
  await refresh(["scenarios", key]);
}

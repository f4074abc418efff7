import { infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import type { components, operations } from "../../shared/api.generated";
import { api, body, byCursor } from "../api/client";

type Schemas = components["schemas"];
type QueryOf<Name extends keyof operations> = NonNullable<operations[Name]["parameters"]["query"]>;

export type Report = Schemas["Report"];
export type Period = Schemas["ReportPeriod"];
export type Totals = Schemas["ReportTotals"];
export type Day = Schemas["ReportDay"];
export type Figures = Schemas["ReportFigures"];
export type Spent = Schemas["ReportSpent"];
export type Votes = Schemas["ReportVotes"];
export type Item = Schemas["ReportItem"];
export type Cause = Schemas["HandoffCause"];
export type Selection = QueryOf<"get_report">;
export type Table = NonNullable<QueryOf<"export_report">["table"]>;
export type Figure = NonNullable<QueryOf<"list_report_conversations">["figure"]>;
/** One number of a report. What it leaves out is as the report has it. */
export type Listing = Omit<QueryOf<"list_report_conversations">, "limit" | "cursor"> & { figure: Figure };

export function reportQuery(key: string, query: Selection) {
  return queryOptions({
    queryKey: ["report", key, query],
    queryFn: ({ signal }) => body(api.GET("/sites/{key}/report", { params: { path: { key }, query }, signal })),
    meta: { follows: ["conversations"] },
    placeholderData: keepPreviousData,
  });
}

/** It follows nothing, so that its rows do not move while someone reads. */
export function listingQuery(key: string, listing: Listing) {
  return infiniteQueryOptions({
    queryKey: ["report-conversations", listing, { key }],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/sites/{key}/report/conversations", { params: { path: { key }, query: { ...listing, cursor } } })),
    gcTime: 0,
    ...byCursor,
  });
}

export function readTable(key: string, selection: Selection, table: Table): Promise<Blob> {
  const params = { path: { key }, query: { ...selection, table } };
  return body(api.GET("/sites/{key}/report/export", { params, parseAs: "blob" }));
}

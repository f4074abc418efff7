import { queryOptions } from "@tanstack/react-query";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Call } from "../api/types";

/** The calls that wait for this member's approval. Only these have a sensitive call's real arguments. */
export const approvalsQuery = queryOptions({
  queryKey: ["approvals"],
  queryFn: () => body(api.GET("/approvals")),
  meta: { follows: ["conversations"], urgent: true },
});

/** Reads again whatever shows this call. */
export function refreshCall({ conversation }: Pick<Call, "conversation">) {
  for (const key of [["approvals"], ["entries", conversation], ["calls"]]) refresh(key);
}

export function awaitsApproval({ status, approval }: Call): boolean {
  return status === "pending" && approval?.decision === null;
}

import { STATUSES } from "../calls/status";
import type { Act } from "./act";

const NOT_DONE = {
  join: "You have not joined",
  leave: "You have not left",
  resolve: "Not resolved",
  "undo-resolve": "Not undone",
  reopen: "Not reopened",
  wake: "The snooze was not ended",
  assign: "Not assigned",
  tags: "The tags were not changed",
  priority: "The priority was not changed",
  snooze: "Not snoozed",
  approve: "Your approval was not sent",
  deny: "Your denial was not sent",
  cancel: "The call was not cancelled",
};

/** What is wrong with a troubled act, in a few words. */
export function headline({ deed, state, unsure, unseenOutcome }: Act): string {
  if (deed.kind === "message" && unsure && state === "failed")
    return `${deed.note ? "Note" : "Reply"} may not have been sent`;
  if (deed.kind === "message") return `${deed.note ? "Note" : "Reply"} not sent${state === "unsent" ? " yet" : ""}`;
  if (deed.kind !== "call") return NOT_DONE[deed.kind] + (state === "unsent" ? " yet" : "");
  return `${deed.name}: ${STATUSES[unseenOutcome ?? (unsure ? "interrupted" : "refused")].label}`;
}

export function explanation({ deed, state, problem, unsure }: Act): string {
  const next = state === "unsent" ? "Trying again…" : deed.kind === "call" && unsure && "A retry never runs it twice.";
  return [problem, state !== "done" && next].filter(Boolean).join(" ");
}

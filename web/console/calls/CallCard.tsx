import "./calls.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { EyeOff, SquareFunction } from "lucide-react";
import { membersQuery } from "../api/accounts";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Call } from "../api/types";
import { Button } from "../ui/Button";
import { isObject } from "../ui/json";
import { Failure } from "../ui/states";
import { formatDuration } from "../ui/time";
import { approvalsQuery, awaitsApproval } from "./approvals";
import { awaitsConsent, lookOf, StatusBadge } from "./status";
import { AllRows, Value } from "./Value";

/** What the server stores in place of a payload. Real arguments are an object, so a page cannot pass for this. */
const WITHHELD = new Map<unknown, string>([
  ["[masked]", "Masked: the arguments and result of a sensitive call are not stored."],
  ["[erased]", "The arguments and result were erased."],
]);

/** A call and its outcome. `outcomeOnly` is for under the form that made it, which shows the rest. */
export function CallCard({ call, outcomeOnly }: { call: Call; outcomeOnly?: boolean }) {
  const awaiting = awaitsApproval(call);
  const decision = call.approval?.decision;
  const withheld = WITHHELD.get(call.arguments);
  return (
    <div className="call" data-status={awaiting ? "awaiting" : call.status} data-tone={lookOf(call).tone}>
      <div className="call-head">
        {!outcomeOnly && (
          <>
            <SquareFunction />
            <code className="truncate" title={call.name}>
              {call.name}
            </code>
          </>
        )}
        <StatusBadge call={call} />
        {call.duration_ms !== null && call.status !== "refused" && (
          <span className="call-duration">{formatDuration(call.duration_ms)}</span>
        )}
      </div>
      {awaiting ? (
        <Approval call={call} />
      ) : (
        <>
          {!outcomeOnly && !withheld && <Arguments value={call.arguments} />}
          <div className="call-part">
            {withheld && (
              <p className="call-withheld">
                <EyeOff /> {withheld}
              </p>
            )}
            <Outcome call={call} withheld={withheld !== undefined} />
          </div>
        </>
      )}
      {decision && (
        <p className="call-part hint">
          {decision.approved ? "Approved" : "Denied"} by {decision.member.name}
        </p>
      )}
    </div>
  );
}

function Arguments({ value }: { value: unknown }) {
  if (isObject(value) && Object.keys(value).length === 0) return null;
  return (
    <div className="call-part">
      <p className="call-caption">Arguments</p>
      <Value value={value} />
    </div>
  );
}

function Approval({ call: { id, conversation, approval, arguments: stored } }: { call: Call }) {
  const mine = useQuery(approvalsQuery).data?.items.find((call) => call.id === id);
  const approvers = useQuery(membersQuery).data?.filter((member) => approval?.approvers.includes(member.id));
  const decide = useMutation({
    mutationFn: (approved: boolean) =>
      body(api.POST("/calls/{id}/approval", { params: { path: { id } }, body: { approved } })),
    onSettled: () => {
      for (const key of [["approvals"], ["entries", conversation], ["calls"]]) refresh(key);
    },
  });
  const chosen = decide.isError ? undefined : decide.variables;
  if (!mine) {
    return (
      <>
        {!WITHHELD.has(stored) && <Arguments value={stored} />}
        <p className="call-part muted">
          Waiting for {approvers?.map(({ name }) => name).join(" or ") || "an approver"}…
        </p>
      </>
    );
  }
  return (
    <>
      {/* An approver must see all that they approve, so nothing is folded away. */}
      <AllRows value>
        <Arguments value={mine.arguments} />
      </AllRows>
      <div className="call-part">
        <div className="call-decision">
          <p className="hint">It runs only if you approve within 5 minutes.</p>
          <Button busy={chosen === false} disabled={chosen === true} onClick={() => decide.mutate(false)}>
            Deny
          </Button>
          <Button look="primary" busy={chosen === true} disabled={chosen === false} onClick={() => decide.mutate(true)}>
            Approve
          </Button>
        </div>
        <Failure error={decide.error} />
      </div>
    </>
  );
}

function Outcome({ call, withheld }: { call: Call; withheld: boolean }) {
  const { status, result, error } = call;
  if (status === "pending")
    return (
      <p className="muted">Waiting for {awaitsConsent(call) ? "the visitor to allow it" : "the visitor's page"}…</p>
    );
  if (status === "ok" && withheld) return null;
  if (status === "ok" && result === null) return <p className="muted">It returned nothing.</p>;
  if (status === "ok") {
    return (
      <>
        <p className="call-caption">Result</p>
        <Value value={result} />
      </>
    );
  }
  return (
    <>
      {!(withheld && WITHHELD.has(error?.message)) && <p className="value-text">{error?.message}</p>}
      {(status === "timeout" || status === "interrupted") && (
        <p className="call-advice">Check whether it took effect before you run it again.</p>
      )}
    </>
  );
}

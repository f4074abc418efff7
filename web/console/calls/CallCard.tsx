import "./calls.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { EyeOff, SquareFunction } from "lucide-react";
import { api, body } from "../api/client";
import type { Call } from "../api/types";
import { Button } from "../ui/Button";
import { isObject } from "../ui/json";
import { Failure } from "../ui/states";
import { formatDuration } from "../ui/time";
import { approvalsQuery, awaitsApproval, refreshCall } from "./approvals";
import { awaitsConsent, lookOf, StatusBadge } from "./status";
import { AllRows, Value } from "./Value";
import { Waiting } from "./Waiting";

/** What the server stores in place of a payload. Real arguments are an object, so a page cannot pass for this. */
const WITHHELD = new Map<unknown, string>([
  ["[masked]", "Masked: the arguments and result of a sensitive call are not stored."],
  ["[erased]", "The arguments and result were erased."],
]);

/** A call and its outcome. `outcomeOnly` is for under the form that made it, which shows the rest. */
export function CallCard({ call, outcomeOnly }: { call: Call; outcomeOnly?: boolean }) {
  const awaiting = awaitsApproval(call);
  const toDecide = useQuery({ ...approvalsQuery, enabled: awaiting }).data?.items.find(({ id }) => id === call.id);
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
      {awaiting && toDecide ? (
        <Approval call={toDecide} />
      ) : (
        <>
          {!outcomeOnly && !withheld && <Arguments value={call.arguments} />}
          {!awaiting && !awaitsConsent(call) && (
            <div className="call-part">
              {withheld && (
                <p className="call-withheld">
                  <EyeOff /> {withheld}
                </p>
              )}
              <Outcome call={call} withheld={withheld !== undefined} />
            </div>
          )}
          <Waiting call={call} className="call-part" />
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

/** `call` is from the approver's own list, which has its real arguments. */
function Approval({ call }: { call: Call }) {
  const decide = useMutation({
    mutationFn: (approved: boolean) =>
      body(api.POST("/calls/{id}/approval", { params: { path: { id: call.id } }, body: { approved } })),
    onSettled: () => refreshCall(call),
  });
  const chosen = decide.isError ? undefined : decide.variables;
  return (
    <>
      {/* An approver must see all that they approve, so nothing is folded away. */}
      <AllRows value>
        <Arguments value={call.arguments} />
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
  if (status === "pending") return <p className="muted">Waiting for the visitor's page…</p>;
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

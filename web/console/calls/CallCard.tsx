import "./calls.css";
import { SquareFunction } from "lucide-react";
import type { Call } from "../api/types";
import { isObject } from "../ui/json";
import { formatDuration } from "../ui/time";
import { STATUSES, StatusBadge } from "./status";
import { Value } from "./Value";

/** A call and its outcome. `outcomeOnly` is for under the form that made it, which shows the rest. */
export function CallCard({ call, outcomeOnly }: { call: Call; outcomeOnly?: boolean }) {
  const hasArguments = !isObject(call.arguments) || Object.keys(call.arguments).length > 0;
  return (
    <div className="call" data-status={call.status} data-tone={STATUSES[call.status].tone}>
      <div className="call-head">
        {!outcomeOnly && (
          <>
            <SquareFunction />
            <code className="truncate" title={call.name}>
              {call.name}
            </code>
          </>
        )}
        <StatusBadge status={call.status} />
        {call.duration_ms !== null && call.status !== "refused" && (
          <span className="call-duration">{formatDuration(call.duration_ms)}</span>
        )}
      </div>
      {hasArguments && !outcomeOnly && (
        <div className="call-part">
          <p className="call-caption">Arguments</p>
          <Value value={call.arguments} />
        </div>
      )}
      <div className="call-part">
        <Outcome call={call} />
      </div>
    </div>
  );
}

function Outcome({ call: { status, result, error } }: { call: Call }) {
  if (status === "pending") return <p className="muted">Waiting for the visitor's page…</p>;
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
      <p className="value-text">{error?.message}</p>
      {(status === "timeout" || status === "interrupted") && (
        <p className="call-advice">Check whether it took effect before you run it again.</p>
      )}
    </>
  );
}

import { Check, LoaderCircle } from "lucide-react";
import { awaitsApproval } from "../calls/approvals";
import { awaitsConsent, lookOf } from "../calls/status";
import { Waiting } from "../calls/Waiting";
import { useLastCall } from "../sending/calls";
import { Trouble } from "../sending/Trouble";
import { Notice } from "../ui/states";
import { caveatOf } from "./results";

interface ProgressProps {
  conversation: string;
  name: string;
  /** Says nothing while all goes well. */
  quiet?: boolean;
}

/** How the member's latest call of a ready-made function stands, in a line or two. */
export function Progress({ conversation, name, quiet }: ProgressProps) {
  const { act, call } = useLastCall(conversation, name);
  if (act?.problem) return <Trouble act={act} />;
  if (call && (awaitsApproval(call) || awaitsConsent(call))) return <Waiting call={call} />;
  if (call?.error) {
    return (
      <Notice tone={call.status === "error" ? "danger" : "warning"}>
        <strong>{call.status === "error" ? "It did not work" : lookOf(call).label}.</strong> {call.error.message}
      </Notice>
    );
  }
  if (quiet || !act) return null;
  if (call?.status !== "ok") {
    return (
      <p className="their-page-step">
        <LoaderCircle className="spin" /> Waiting for the visitor's page…
      </p>
    );
  }
  const caveat = caveatOf(call);
  const done = <bdi>{call.summary ?? "Done"}</bdi>;
  return caveat ? (
    <Notice tone="warning">
      {done}. {caveat}
    </Notice>
  ) : (
    <p className="their-page-step">
      <Check /> {done}
    </p>
  );
}

import { CallCard } from "../calls/CallCard";
import { useLastCall } from "../sending/calls";
import { Trouble } from "../sending/Trouble";

function reveal(outcome: HTMLElement | null) {
  outcome?.scrollIntoView({ block: "nearest" });
}

/** How the member's latest call of a function stands: not sent, waiting for someone, or ended. */
export function CallProgress({ conversation, name }: { conversation: string; name: string }) {
  const { act, call } = useLastCall(conversation, name);
  return (
    <div className="call-form-outcome" role="status">
      {act?.problem && <Trouble act={act} />}
      {call && (
        <div key={call.status} ref={call.error?.fields ? undefined : reveal}>
          <CallCard call={call} outcomeOnly />
        </div>
      )}
    </div>
  );
}

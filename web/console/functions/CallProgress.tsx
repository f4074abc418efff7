import { CallCard } from "../calls/CallCard";
import { useLastCall } from "../sending/calls";
import { Trouble } from "../sending/Trouble";

function reveal(outcome: HTMLElement | null) {
  outcome?.scrollIntoView({ block: "nearest" });
}

interface CallProgressProps {
  conversation: string;
  name: string;
  suggestion?: string;
}

/** How the member's latest call of a function stands: not sent, waiting for someone, or ended. */
export function CallProgress({ conversation, name, suggestion }: CallProgressProps) {
  const { act, call } = useLastCall(conversation, name, suggestion);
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

import type { Call } from "../api/types";
import { ActButton } from "../sending/ActButton";
import { decidesOn, isTroubled } from "../sending/act";
import { useSend } from "../sending/acts";
import { useActs } from "../sending/store";
import { Trouble } from "../sending/Trouble";
import { formatTime } from "../ui/time";
import { useSteady } from "./steady";

const APPROVAL_WAIT_MS = 5 * 60_000;

const useWordsOn = ({ id, conversation }: Call) => useActs(conversation).filter((act) => decidesOn(act) === id);

/** What the member has said of a waiting call, unless that failed. */
export function useChosen(call: Call) {
  return useWordsOn(call).findLast(({ state }) => state !== "failed")?.deed.kind;
}

export function Decision({ call }: { call: Call }) {
  const send = useSend(call.conversation);
  const chosen = useChosen(call);
  const { ref, steady, isSteadyNow } = useSteady<HTMLDivElement>();
  const deadline = new Date(Date.parse(call.created_at) + APPROVAL_WAIT_MS);
  const choice = (kind: "approve" | "deny") => ({
    busy: chosen === kind,
    disabled: chosen !== undefined && chosen !== kind,
    paused: !steady,
    onClick: () => isSteadyNow() && send({ kind, call: call.id }),
  });
  return (
    <div className="call-part">
      <div className="call-decision" data-deciding ref={ref}>
        <p className="hint">It runs only if you approve by {formatTime(deadline, "clock")}.</p>
        <ActButton {...choice("deny")}>Deny</ActButton>
        <ActButton look="primary" {...choice("approve")}>
          Approve
        </ActButton>
      </div>
    </div>
  );
}

/** It outlasts the wait, to say so when the member's word came too late. */
export function DecisionTrouble({ call }: { call: Call }) {
  return useWordsOn(call)
    .filter(isTroubled)
    .map((act) => (
      <div key={act.id} className="call-part">
        <Trouble act={act} />
      </div>
    ));
}

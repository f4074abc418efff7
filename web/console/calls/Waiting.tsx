import { useQuery } from "@tanstack/react-query";
import { membersQuery } from "../api/accounts";
import type { Call } from "../api/types";
import { ActButton } from "../sending/ActButton";
import { useSend } from "../sending/acts";
import { useSession } from "../session/session";
import { awaitsApproval } from "./approvals";
import { useChosen } from "./Decision";

/** Whom a call waits for, and its caller's way out. */
export function Waiting({ call }: { call: Call }) {
  const { member } = useSession();
  const send = useSend(call.conversation);
  const cancelling = useChosen(call) === "cancel";
  return (
    <div className="call-part">
      <div className="call-decision">
        <p className="muted">
          Waiting for {awaitsApproval(call) ? <Approvers call={call} /> : "the visitor to allow it"}…
        </p>
        {call.member?.id === member.id && (
          <ActButton small busy={cancelling} onClick={() => send({ kind: "cancel", call: call.id })}>
            Cancel call
          </ActButton>
        )}
      </div>
    </div>
  );
}

function Approvers({ call: { approval } }: { call: Call }) {
  const approvers = useQuery(membersQuery).data?.filter(({ id }) => approval?.approvers.includes(id));
  return approvers?.map(({ name }) => name).join(" or ") || "an approver";
}

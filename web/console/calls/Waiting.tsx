import { useMutation, useQuery } from "@tanstack/react-query";
import { membersQuery } from "../api/accounts";
import { api, body } from "../api/client";
import type { Call } from "../api/types";
import { useSession } from "../session/session";
import { Button } from "../ui/Button";
import { Failure } from "../ui/states";
import { awaitsApproval, refreshCall } from "./approvals";
import { awaitsConsent } from "./status";

/** Whom a call waits for, and its caller's way out. It outlasts the wait, to say so when a cancel came too late. */
export function Waiting({ call, className }: { call: Call; className: string }) {
  const { member } = useSession();
  const cancel = useMutation({
    mutationFn: () => body(api.POST("/calls/{id}/cancel", { params: { path: { id: call.id } } })),
    onSettled: () => refreshCall(call),
  });
  const waits = awaitsApproval(call) || awaitsConsent(call);
  const failure = call.status === "refused" ? null : cancel.error;
  if (!waits && !failure) return null;
  return (
    <div className={className}>
      {waits && (
        <div className="call-decision">
          <p className="muted">
            Waiting for {awaitsApproval(call) ? <Approvers call={call} /> : "the visitor to allow it"}…
          </p>
          {call.member?.id === member.id && (
            <Button small busy={cancel.isPending || cancel.isSuccess} onClick={() => cancel.mutate()}>
              Cancel call
            </Button>
          )}
        </div>
      )}
      <Failure error={failure} />
    </div>
  );
}

function Approvers({ call: { approval } }: { call: Call }) {
  const approvers = useQuery(membersQuery).data?.filter(({ id }) => approval?.approvers.includes(id));
  return approvers?.map(({ name }) => name).join(" or ") || "an approver";
}

// A task on the page is many small calls. The thread shows them as one turn.

import type { Entry } from "../api/types";
import { awaitsApproval } from "../calls/approvals";
import { awaitsConsent } from "../calls/status";
import { isSame } from "../inbox/activity";

export const isStep = ({ call }: Entry) => Boolean(call?.summary);

function isPlainRead({ call }: Entry): boolean {
  if (!call?.summary || call.name !== "read_page" || call.caller !== "member") return false;
  return call.status === "ok" || (call.status === "pending" && !awaitsConsent(call) && !awaitsApproval(call));
}

/** Leaves out the reads that the console makes after a member's steps. The audit log has them all. */
export function withoutRereads(entries: Entry[]): Entry[] {
  let lastStep: Entry | undefined;
  return entries.filter((entry) => {
    const isReread = isPlainRead(entry) && lastStep !== undefined && isSame(lastStep.author, entry.author);
    if (isStep(entry) && entry.call?.status !== "refused") lastStep = entry;
    else if (entry.event?.type === "grant_ended") lastStep = undefined;
    return !isReread;
  });
}

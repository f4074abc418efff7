import { useQuery } from "@tanstack/react-query";
import type { Entry } from "../api/types";
import { entriesQuery } from "../inbox/queries";
import { useLastCall } from "../sending/calls";
import { useSession } from "../session/session";

/** How the member stands with a visitor whose grant they lack. `name` is the function by which they ask for it. */
export function useStanding(conversation: string, name: string, busy: boolean) {
  const { member } = useSession();
  const entries = useQuery(entriesQuery(conversation)).data ?? [];
  const last = useLastCall(conversation, name);
  const isAsking = busy || last.busy;
  if (isAsking) return { isAsking, title: "Asking the visitor" };
  const declined = last.call?.error?.code === "declined";
  return { isAsking, title: declined ? "The visitor did not allow it" : lastEnding(entries, member.name) };
}

/** How this member's last grant ended, unless that was their own doing. */
function lastEnding(entries: Entry[], member: string): string | undefined {
  const last = entries.findLast(({ event, author }) => event?.type === "grant_ended" && author.name === member);
  const reason = last?.event?.type === "grant_ended" ? last.event.reason : undefined;
  if (reason === "stopped") return "The visitor pressed Stop";
  return reason === "idle" ? "It ended after 15 idle minutes" : undefined;
}

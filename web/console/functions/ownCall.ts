import { useQuery } from "@tanstack/react-query";
import { entriesQuery } from "../inbox/queries";
import { useSession } from "../session/session";

/**
 * A request is answered only when its call ends, so until then a form knows a call that needs a person's yes only from
 * the thread: it is this member's call of the function after entry `afterSeq`. If there are two, it takes neither.
 */
export function useOwnCall(conversation: string, name: string, afterSeq: number | undefined) {
  const { member } = useSession();
  const entries = useQuery({ ...entriesQuery(conversation), refetchOnMount: false }).data ?? [];
  const [call, another] = entries
    .flatMap(({ seq, call }) => (call && afterSeq !== undefined && seq > afterSeq ? call : []))
    .filter((call) => call.name === name && call.caller === "member" && call.member?.id === member.id);
  const ownCall = call && !another && (call.approval || call.confirm) ? call : undefined;
  return { ownCall, lastSeq: entries.at(-1)?.seq ?? 0 };
}

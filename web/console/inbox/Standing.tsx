import { useQuery } from "@tanstack/react-query";
import { AlarmClock, Ban, Check, Eye, FlaskConical, type LucideIcon, Undo2, Workflow } from "lucide-react";
import { useEffect, useState } from "react";
import type { Conversation } from "../api/types";
import { useCommands } from "../commands/commands";
import { UNDO_WITHIN_MS } from "../sending/act";
import { useSend } from "../sending/acts";
import { useSession } from "../session/session";
import { formatTime } from "../ui/time";
import { useLookers } from "./looking";
import { entriesQuery } from "./queries";

/** What a member should know before they write. */
export function Standing({ conversation }: { conversation: Conversation }) {
  const { id, visitor, status, with_ai, is_test, snoozed_until } = conversation;
  const send = useSend(id);
  const lookers = useLookers(id).map(({ name }) => name);
  const canUndo = useCanUndo(conversation);
  const undo = () => send({ kind: "undo-resolve" });
  useCommands([canUndo && { group: "Conversation", label: "Undo resolving", icon: Undo2, keys: "Z", run: undo }]);
  const fact = (Icon: LucideIcon, text: string) => (
    <p>
      <Icon /> {text}
    </p>
  );
  return (
    <div className="conversation-standing" role="status">
      {status === "resolved" && fact(Check, "Resolved")}
      {canUndo && (
        <button type="button" onClick={undo}>
          Undo
        </button>
      )}
      {visitor.blocked && fact(Ban, "This visitor is blocked")}
      {visitor.contact?.unreachable && fact(Ban, "They have blocked your bot")}
      {is_test && fact(FlaskConical, "A test of the draft flow")}
      {with_ai && fact(Workflow, "With the flow until someone joins")}
      {snoozed_until && (
        <>
          {fact(AlarmClock, `Snoozed until ${formatTime(snoozed_until, "plan")}`)}
          <button type="button" onClick={() => send({ kind: "wake" })}>
            End the snooze
          </button>
        </>
      )}
      {lookers.length > 0 && fact(Eye, `${lookers.join(", ")} ${lookers.length > 1 ? "are" : "is"} also looking`)}
    </div>
  );
}

/** Whether this member resolved it a moment ago. Blocking resolves too, but is undone by unblocking. */
function useCanUndo({ id, status, superseded, visitor }: Conversation): boolean {
  const { member } = useSession();
  const last = useQuery(entriesQuery(id)).data?.findLast(({ event }) => event?.type === "resolved");
  const isMine = status === "resolved" && !superseded && !visitor.blocked && last?.member === member.id;
  const until = isMine ? Date.parse(last.created_at) + UNDO_WITHIN_MS : 0;
  const [lapsed, setLapsed] = useState(0);
  useEffect(() => {
    const timer = setTimeout(() => setLapsed(until), until - Date.now());
    return () => clearTimeout(timer);
  }, [until]);
  return until > Date.now() && until !== lapsed;
}

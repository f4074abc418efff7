import { useQuery } from "@tanstack/react-query";
import {
  AlarmClock,
  AlarmClockOff,
  ArrowLeft,
  Check,
  LogIn,
  LogOut,
  MessageSquare,
  RotateCcw,
  SquareFunction,
  UserRoundCheck,
  UserRoundPlus,
} from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { sitesQuery } from "../api/accounts";
import type { Conversation } from "../api/types";
import { CHANNEL_NAMES, hasBrowser } from "../channels/marks";
import { present, useCommands } from "../commands/commands";
import { ActButton } from "../sending/ActButton";
import { decidesOn, isTroubled } from "../sending/act";
import { useSend } from "../sending/acts";
import { useActs } from "../sending/store";
import { Trouble } from "../sending/Trouble";
import { useSession } from "../session/session";
import { useTagging } from "../tags/tagging";
import { Button } from "../ui/Button";
import { MoreMenu } from "../ui/Menu";
import { VisitorAvatar } from "./people";
import { useReuse } from "./reuse";
import { Standing } from "./Standing";
import { AssignPicker, SnoozeDialog, SnoozePicker } from "./triage";

interface HeaderProps {
  conversation: Conversation;
  sidebarShown: boolean;
  onToggleSidebar: () => void;
}

export function ConversationHeader({ conversation, sidebarShown, onToggleSidebar }: HeaderProps) {
  const { visitor, channel, members, status, assignee, superseded, unread } = conversation;
  const { member } = useSession();
  const site = useQuery(sitesQuery).data?.find(({ key }) => key === conversation.site);
  const [dialog, setDialog] = useState<"assign" | "snooze" | "snooze-until">();
  const close = () => setDialog(undefined);
  const joined = members.some(({ id }) => id === member.id);
  const names = members.map(({ id, name }) => (id === member.id ? "you" : name)).join(", ");
  const mine = assignee?.id === member.id;
  const resolved = status === "resolved";
  const send = useSend(conversation.id);
  const changes = useActs(conversation.id).filter(
    (act) => act.deed.kind !== "message" && act.deed.kind !== "call" && !decidesOn(act),
  );
  const isSending = (...kinds: string[]) =>
    changes.some(({ state, deed }) => state === "unsent" && kinds.includes(deed.kind));
  const doing = (kind: "join" | "leave" | "resolve" | "reopen" | "wake") => () => void send({ kind });

  const group = "Conversation";
  const commands = present([
    joined
      ? { group, label: "Leave", icon: LogOut, keys: "Shift+L", run: doing("leave") }
      : { group, label: "Join", icon: LogIn, keys: "Shift+J", run: doing("join") },
    { group, label: "Resolve", icon: Check, keys: "Shift+E", run: doing("resolve") },
    { group, label: "Assign…", icon: UserRoundPlus, keys: "A", run: () => setDialog("assign") },
    {
      group,
      label: "Assign to me",
      icon: UserRoundCheck,
      keys: "Shift+A",
      run: () => send({ kind: "assign", member: member.id }),
    },
    { group, label: "Snooze…", icon: AlarmClock, keys: "S", run: () => setDialog("snooze") },
    status === "snoozed" && { group, label: "End the snooze", icon: AlarmClockOff, run: doing("wake") },
  ]);
  const reuse = useReuse(conversation);
  const tagging = useTagging(conversation);
  useCommands([...tagging.commands, ...reuse.commands]);
  useCommands(resolved ? [!superseded && { group, label: "Reopen", icon: RotateCcw, run: doing("reopen") }] : commands);

  return (
    <header className="conversation-header">
      <div className="bar">
        <Link href="/inbox" className="button quiet icon conversation-back" aria-label="Back to the inbox">
          <ArrowLeft />
        </Link>
        <VisitorAvatar conversation={conversation} />
        <div className="conversation-title">
          <h1 className="truncate">{visitor.label}</h1>
          <p className="hint truncate">
            {[
              !hasBrowser(channel) && (conversation.subject ?? CHANNEL_NAMES[channel]),
              site?.name,
              names && `with ${names}`,
            ]
              .filter(Boolean)
              .join(" · ")}
          </p>
        </div>
        {!resolved && (
          <>
            <Button
              look="quiet"
              className="conversation-roomy"
              icon={assignee ? UserRoundCheck : UserRoundPlus}
              title={assignee ? `Assigned to ${assignee.name}` : undefined}
              onClick={() => setDialog("assign")}
            >
              <span className="conversation-assignee truncate">
                {assignee && <span className="visually-hidden">Assigned to </span>}
                {mine ? "You" : (assignee?.name ?? "Assign")}
              </span>
            </Button>
            <Button
              look="quiet"
              className="conversation-roomy"
              icon={AlarmClock}
              aria-label="Snooze"
              onClick={() => setDialog("snooze")}
            />
            <ActButton
              look={joined ? "quiet" : "primary"}
              busy={isSending("join", "leave")}
              onClick={joined ? doing("leave") : doing("join")}
            >
              {joined ? "Leave" : "Join"}
            </ActButton>
          </>
        )}
        {/* One button for both, so that a double tap on Resolve does not reopen. */}
        {!(resolved && superseded) && (
          <ActButton
            className={resolved ? undefined : "conversation-roomy"}
            icon={resolved ? RotateCcw : Check}
            busy={isSending("resolve", "reopen", "undo-resolve")}
            onClick={doing(resolved ? "reopen" : "resolve")}
          >
            {resolved ? "Reopen" : "Resolve"}
          </ActButton>
        )}
        {!resolved && (
          <MoreMenu
            className="conversation-more"
            label="More actions"
            items={[...commands, ...tagging.commands, ...reuse.commands]}
          />
        )}
        {reuse.commands.length > 0 && (
          <MoreMenu
            className={resolved ? undefined : "conversation-roomy"}
            label="More actions"
            items={reuse.commands}
          />
        )}
        <span className="conversation-toggle">
          <Button
            icon={sidebarShown ? MessageSquare : SquareFunction}
            aria-label={sidebarShown ? "Show the thread" : "Show the visitor and functions"}
            onClick={onToggleSidebar}
          />
          {sidebarShown && unread > 0 && (
            <span className="count">
              {unread}
              <span className="visually-hidden"> unread</span>
            </span>
          )}
        </span>
      </div>
      <Standing conversation={conversation} />
      {changes.filter(isTroubled).map((act) => (
        <Trouble key={act.id} act={act} />
      ))}
      {dialog === "assign" && (
        <AssignPicker
          conversations={[conversation]}
          onAssign={(member) => send({ kind: "assign", member })}
          onClose={close}
        />
      )}
      {dialog === "snooze" && <SnoozePicker send={send} onClose={close} onCustom={() => setDialog("snooze-until")} />}
      {dialog === "snooze-until" && <SnoozeDialog send={send} onClose={close} />}
      {tagging.dialog}
      {reuse.dialog}
    </header>
  );
}

import { useQuery } from "@tanstack/react-query";
import {
  AlarmClock,
  AlarmClockOff,
  ArrowLeft,
  Ban,
  Check,
  Eye,
  FlaskConical,
  LogIn,
  LogOut,
  type LucideIcon,
  MessageSquare,
  Sparkles,
  SquareFunction,
  UserRoundCheck,
  UserRoundPlus,
} from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { sitesQuery } from "../api/accounts";
import type { Conversation } from "../api/types";
import { present, useCommands } from "../commands/commands";
import { useSession } from "../session/session";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { MoreMenu } from "../ui/Menu";
import { Failure } from "../ui/states";
import { formatTime } from "../ui/time";
import type { Actions } from "./actions";
import { useLookers } from "./looking";
import { VisitorAvatar } from "./people";
import { AssignPicker, SnoozeDialog, SnoozePicker } from "./triage";

interface HeaderProps {
  conversation: Conversation;
  actions: Actions;
  sidebarShown: boolean;
  onToggleSidebar: () => void;
}

export function ConversationHeader({ conversation, actions, sidebarShown, onToggleSidebar }: HeaderProps) {
  const { visitor, members, status, assignee } = conversation;
  const { member } = useSession();
  const site = useQuery(sitesQuery).data?.find(({ key }) => key === conversation.site);
  const [dialog, setDialog] = useState<"assign" | "snooze" | "snooze-until">();
  const close = () => setDialog(undefined);
  const joined = members.some(({ id }) => id === member.id);
  const names = members.map(({ id, name }) => (id === member.id ? "you" : name)).join(", ");
  const mine = assignee?.id === member.id;

  const group = "Conversation";
  const commands = present([
    joined
      ? { group, label: "Leave", icon: LogOut, keys: "Shift+L", run: actions.leave }
      : { group, label: "Join", icon: LogIn, keys: "Shift+J", run: actions.join },
    { group, label: "Resolve", icon: Check, keys: "Shift+E", run: actions.resolve },
    { group, label: "Assign…", icon: UserRoundPlus, keys: "A", run: () => setDialog("assign") },
    {
      group,
      label: "Assign to me",
      icon: UserRoundCheck,
      keys: "Shift+A",
      run: () => actions.assign(member.id),
    },
    { group, label: "Snooze…", icon: AlarmClock, keys: "S", run: () => setDialog("snooze") },
    status === "snoozed" && { group, label: "End the snooze", icon: AlarmClockOff, run: actions.wake },
  ]);
  useCommands(status === "resolved" ? [] : commands);

  return (
    <header className="conversation-header">
      <div className="bar">
        <Link href="/inbox" className="button quiet icon conversation-back" aria-label="Back to the inbox">
          <ArrowLeft />
        </Link>
        <VisitorAvatar conversation={conversation} />
        <div className="conversation-title">
          <h1 className="truncate">{visitor.label}</h1>
          <p className="hint truncate">{[site?.name, names && `with ${names}`].filter(Boolean).join(" · ")}</p>
        </div>
        {status === "resolved" ? (
          <Badge tone="success" icon={Check}>
            Resolved
          </Badge>
        ) : (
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
            <Button
              look={joined ? "quiet" : "primary"}
              busy={actions.running === "join" || actions.running === "leave"}
              onClick={joined ? actions.leave : actions.join}
            >
              {joined ? "Leave" : "Join"}
            </Button>
            <Button
              className="conversation-roomy"
              icon={Check}
              busy={actions.running === "resolve"}
              onClick={actions.resolve}
            >
              Resolve
            </Button>
            <MoreMenu className="conversation-more" label="More actions" items={commands} />
          </>
        )}
        <Button
          className="conversation-toggle"
          icon={sidebarShown ? MessageSquare : SquareFunction}
          aria-label={sidebarShown ? "Show the thread" : "Show the visitor and functions"}
          onClick={onToggleSidebar}
        />
      </div>
      <Standing conversation={conversation} actions={actions} />
      <Failure error={actions.error} />
      {dialog === "assign" && <AssignPicker conversation={conversation} actions={actions} onClose={close} />}
      {dialog === "snooze" && (
        <SnoozePicker actions={actions} onClose={close} onCustom={() => setDialog("snooze-until")} />
      )}
      {dialog === "snooze-until" && <SnoozeDialog actions={actions} onClose={close} />}
    </header>
  );
}

/** What a member should know before they write. */
function Standing({ conversation, actions }: Pick<HeaderProps, "conversation" | "actions">) {
  const { id, visitor, with_ai, is_test, snoozed_until } = conversation;
  const lookers = useLookers(id).map(({ name }) => name);
  const fact = (Icon: LucideIcon, text: string) => (
    <p>
      <Icon /> {text}
    </p>
  );
  return (
    <div className="conversation-standing" role="status">
      {visitor.blocked && fact(Ban, "This visitor is blocked")}
      {is_test && fact(FlaskConical, "A test of the draft flow")}
      {with_ai && fact(Sparkles, "With the AI until someone joins")}
      {snoozed_until && (
        <>
          {fact(AlarmClock, `Snoozed until ${formatTime(snoozed_until, "plan")}`)}
          <button type="button" onClick={actions.wake}>
            End the snooze
          </button>
        </>
      )}
      {lookers.length > 0 && fact(Eye, `${lookers.join(", ")} ${lookers.length > 1 ? "are" : "is"} also looking`)}
    </div>
  );
}

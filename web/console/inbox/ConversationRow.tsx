import "../mentions/mentions.css";
import { AlarmClock, AtSign, CircleAlert, Hourglass, Workflow } from "lucide-react";
import { Link } from "wouter";
import type { Conversation } from "../api/types";
import { ChannelMark, hasBrowser } from "../channels/marks";
import { useDraft } from "../composer/drafts";
import type { Selection } from "../selection/useSelection";
import { isTroubled } from "../sending/act";
import { useActs } from "../sending/store";
import { headline } from "../sending/words";
import { useSession } from "../session/session";
import { RowMarks } from "../tags/tagging";
import { Age, formatTime } from "../ui/time";
import { Marked } from "../ui/words";
import { authorName, VisitorAvatar } from "./people";
import { previewText } from "./preview";

interface RowProps {
  conversation: Conversation;
  site: string | undefined;
  query: string;
  /** It is the one that is open. */
  selected: boolean;
  selection: Selection;
}

/** A search result or a mention leads to its entry. */
export function linkTo({ id, found }: Conversation): string {
  return found ? `/inbox/${id}?entry=${found.seq}` : `/inbox/${id}`;
}

export function ConversationRow({ conversation, site, query, selected, selection }: RowProps) {
  const { id, channel, status, visitor, online, assignee, with_ai, unread, mentioned, found, snoozed_until } =
    conversation;
  const self = useSession().member;
  const [draft] = useDraft(id);
  const unsentText = draft.reply || draft.note;
  const trouble = useActs(id).find(isTroubled);
  const line = found ?? questionOf(conversation) ?? conversation.preview;
  const waitingSince = status === "open" && !with_ai && conversation.waiting_since;
  const details = [
    (query || found) && status === "resolved" && "Resolved",
    site,
    assignee && `Assigned to ${assignee.id === self.id ? "you" : assignee.name}`,
  ].filter(Boolean);
  return (
    <li
      ref={selected ? reveal : undefined}
      className="conversation-item"
      data-id={id}
      data-selecting={selection.isActive}
    >
      <Link
        href={linkTo(conversation)}
        className="conversation-row"
        aria-current={selected || undefined}
        data-unread={unread > 0 || mentioned === true}
        onClickCapture={(event) => {
          if (!selection.isActive || event.metaKey || event.ctrlKey) return;
          event.preventDefault();
          event.stopPropagation();
          selection.toggle(id, event.shiftKey);
        }}
      >
        <VisitorAvatar conversation={conversation} />
        <strong className="truncate">
          <Marked text={visitor.label} query={query} />
        </strong>
        {waitingSince ? (
          <span className="conversation-age" data-waiting>
            <Hourglass role="img" aria-label="Waiting for an answer" />
            <Age at={waitingSince} />
          </span>
        ) : (
          <span className="conversation-age">
            <Age at={conversation.last_activity_at} />
          </span>
        )}
        {conversation.subject && (
          <span className="conversation-subject truncate">
            <Marked text={conversation.subject} query={query} />
          </span>
        )}
        {unsentText && !selected && !query && !found ? (
          <span className="conversation-preview truncate">
            <span className="conversation-draft">Draft:</span> {unsentText}
          </span>
        ) : (
          <span className="conversation-preview truncate" data-found={query !== ""}>
            {line && line.author.kind !== "visitor" && `${authorName(line.author, visitor)}: `}
            <Marked text={line ? previewText(line) || "Sent a file" : "No messages yet"} query={query} />
          </span>
        )}
        {(unread > 0 || mentioned) && (
          <span className="count">
            {mentioned && <AtSign className="mention-mark" role="img" aria-label="You were mentioned" />}
            {unread > 0 && unread}
            <span className="visually-hidden"> unread</span>
          </span>
        )}
        {(details.length > 0 || with_ai || snoozed_until || !hasBrowser(channel)) && (
          <span className="conversation-details">
            {!hasBrowser(channel) && <ChannelMark channel={channel} />}
            {with_ai && (
              <span>
                <Workflow /> With the flow
              </span>
            )}
            {snoozed_until && (
              <span>
                <AlarmClock /> {formatTime(snoozed_until, "plan")}
              </span>
            )}
            <span className="truncate">{details.join(" · ")}</span>
          </span>
        )}
        <RowMarks conversation={conversation} />
        {trouble && (
          <span className="conversation-trouble truncate">
            <CircleAlert /> {headline(trouble)}
          </span>
        )}
        {conversation.preview?.undelivered && (
          <span className="conversation-trouble truncate">
            <CircleAlert /> The last reply was not delivered
          </span>
        )}
        {online && <span className="visually-hidden">Online</span>}
      </Link>
      {/* Tab passes it by until something is selected, since X does its work. */}
      <label>
        <input
          type="checkbox"
          aria-label={`Select ${visitor.label}`}
          tabIndex={selection.isActive ? 0 : -1}
          checked={selection.has(id)}
          onChange={({ nativeEvent }) => selection.toggle(id, (nativeEvent as MouseEvent).shiftKey)}
        />
      </label>
    </li>
  );
}

/** It says more than the flow's "I have asked a member of the team", which is the same in every row. */
function questionOf({ question }: Conversation): Conversation["preview"] {
  return question === null ? null : { author: { kind: "visitor", name: null }, text: question };
}

function reveal(row: HTMLElement | null) {
  row?.scrollIntoView({ block: "nearest" });
}

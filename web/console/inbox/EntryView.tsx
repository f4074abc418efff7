import {
  AlarmClock,
  AlarmClockOff,
  Check,
  Eye,
  EyeOff,
  Flag,
  Lock,
  LogIn,
  LogOut,
  type LucideIcon,
  MessageSquare,
  Radio,
  RotateCcw,
  Tag,
  ThumbsDown,
  ThumbsUp,
  UserRoundCheck,
  UsersRound,
} from "lucide-react";
import { memo, useLayoutEffect, useRef } from "react";
import { Link } from "wouter";
import { directLines } from "../../shared/direction";
import { renderMarkdown } from "../../shared/markdown";
import type { Author, Entry, Visitor } from "../api/types";
import { CallCard } from "../calls/CallCard";
import { Value } from "../calls/Value";
import { DeliveryMark } from "../channels/marks";
import { Attachments } from "../composer/Attachments";
import { markMentions } from "../mentions/marking";
import { grantEnded } from "../page/grants";
import { TranslatableEntry } from "../suggestions/Translatable";
import { Badge } from "../ui/Badge";
import { formatTime, Time } from "../ui/time";
import { MailHeading, MailRest } from "./MailParts";
import { authorName } from "./people";
import { writesMarkdown } from "./preview";
import { RatingMark } from "./ratings";

interface EntryProps {
  entry: Entry;
  visitor: Visitor;
  /** It follows a like entry by the same author, whose byline serves for both. */
  continues: boolean;
  /** A search led here. */
  found: boolean;
  /** It is the resolving with which signing in ended this conversation. */
  endsMerge: boolean;
}

export const EntryView = memo(function EntryView({ entry, visitor, continues, found, endsMerge }: EntryProps) {
  const { kind, author, text, call, event, buttons, attachments, run, created_at } = entry;
  const name = entry.mail?.other_sender ? (entry.mail.name ?? entry.mail.address) : authorName(author, visitor);
  if (event) return <EventView entry={entry} event={event} name={name} endsMerge={endsMerge} />;
  return (
    <div
      className="entry"
      data-side={author.kind === "visitor" ? "visitor" : "team"}
      data-continues={continues}
      data-seq={entry.seq}
      data-found={found}
    >
      <p className={continues ? "visually-hidden" : "entry-byline"}>
        <strong className="truncate">{name}</strong>
        {author.kind === "ai" && <Badge tone="accent">AI</Badge>}
        {author.kind === "flow" && <Badge>Flow</Badge>}
        {author.kind === "api" && <Badge>API</Badge>}
        {kind === "note" && <PrivateBadge />}
        <Time at={created_at} format="clock" />
        {!continues && <TraceLink run={run} />}
      </p>
      {entry.mail && <MailHeading mail={entry.mail} />}
      {call && <CallCard call={call} />}
      {text && (
        <TranslatableEntry entry={entry} text={text}>
          {(shown) => <Bubble author={author.kind} text={shown} note={kind === "note"} mentions={entry.mentions} />}
        </TranslatableEntry>
      )}
      <Attachments files={attachments} />
      {entry.mail && <MailRest mail={entry.mail} />}
      {buttons.length > 0 && (
        <ul className="entry-buttons" aria-label="Answers offered to the visitor">
          {[...new Set(buttons)].map((button) => (
            <li key={button}>{button}</li>
          ))}
        </ul>
      )}
      {entry.via === "link" && <p className="hint">Written on the page that our e-mail links to.</p>}
      {entry.rating && <RatingMark rating={entry.rating} />}
      {entry.delivery && <DeliveryMark delivery={entry.delivery} />}
    </div>
  );
});

function TraceLink({ run }: { run: string | null }) {
  return (
    run && (
      <>
        {" · "}
        <Link href={`/runs/${run}`}>Trace</Link>
      </>
    )
  );
}

export function PrivateBadge() {
  return (
    <Badge tone="warning" icon={Lock}>
      Private note
    </Badge>
  );
}

interface BubbleProps {
  author: Author["kind"];
  text: string;
  note?: boolean;
  mentions?: Entry["mentions"];
}

export function Bubble({ author, text, note, mentions }: BubbleProps) {
  return (
    <div className="bubble" data-author={author} data-note={note} dir="auto">
      <Words text={text} markdown={writesMarkdown(author)} mentions={mentions} />
    </div>
  );
}

function Words({ text, markdown, mentions }: Pick<BubbleProps, "text" | "mentions"> & { markdown: boolean }) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () =>
      ref.current?.replaceChildren(
        markdown ? renderMarkdown(text) : directLines(text, (line) => markMentions(line, mentions)),
      ),
    [text, markdown, mentions],
  );
  return <div className={markdown ? "markdown" : undefined} ref={ref} />;
}

type Event = NonNullable<Entry["event"]>;

function describe(event: Event, name: string, isAutomatic: boolean): [LucideIcon, string] {
  switch (event.type) {
    case "started":
      return [MessageSquare, `${name} opened the chat`];
    case "joined":
      return [LogIn, `${name} joined`];
    case "left":
      return [LogOut, `${name} left`];
    case "resolved":
      return [Check, isAutomatic ? "Resolved automatically" : `${name} resolved the conversation`];
    case "reopened":
      return [RotateCcw, `${name} reopened the conversation`];
    case "handed_off":
      return [UsersRound, `${name} handed the conversation to the team${event.reason && `: ${event.reason}`}`];
    case "handoff_postponed":
      return [UsersRound, `${name} wanted a person, but nobody was available${event.reason && `: ${event.reason}`}`];
    case "assigned":
      if (isAutomatic && event.to) return [UserRoundCheck, `Assigned in turn to ${event.to}`];
      if (isAutomatic) return [UsersRound, "Back in the queue: its assignee went away without answering"];
      if (event.to === name) return [UserRoundCheck, `${name} took the conversation`];
      return [UserRoundCheck, `${name} assigned the conversation to ${event.to ?? "nobody"}`];
    case "snoozed":
      return [AlarmClock, `${name} snoozed the conversation until ${formatTime(event.until, "plan")}`];
    case "tags_changed": {
      const did = (verb: string, tags: string[]) =>
        tags.length > 0 && `${verb} the tag${tags.length > 1 ? "s" : ""} ${tags.map((tag) => `“${tag}”`).join(", ")}`;
      const deeds = [did("added", event.added), did("removed", event.removed)].filter(Boolean);
      return [Tag, `${name} ${deeds.join(" and ")}`];
    }
    case "priority_changed":
      return [Flag, `${name} set the priority to ${event.priority}`];
    case "woke":
      return [AlarmClockOff, "The snooze ended"];
    case "grant_started":
      return [Eye, `The visitor let ${name} see and use their page`];
    case "grant_ended":
      return [EyeOff, grantEnded(name, event.reason)];
    case "rated": {
      const who = event.about === "ai" ? "the AI agent's answer" : "the team";
      return event.helped
        ? [ThumbsUp, `${name} said that ${who} helped`]
        : [ThumbsDown, `${name} said that ${who} did not help`];
    }
    case "page":
      return [Radio, `The page sent the event “${event.name}”`];
    default:
      // An open tab can outlive a deploy.
      return [Radio, "Something happened that this tab cannot show. Reload to see it."];
  }
}

interface EventProps extends Pick<EntryProps, "entry" | "endsMerge"> {
  event: Event;
  name: string;
}

function EventView({ entry, event, name, endsMerge }: EventProps) {
  const [Icon, sentence] = endsMerge
    ? [Check, "Merged into the visitor's other conversation"]
    : describe(event, name, entry.author.kind === "system");
  return (
    <div className="event">
      <p>
        <Icon /> <bdi>{sentence}</bdi> · <Time at={entry.created_at} format="clock" />
        <TraceLink run={entry.run} />
      </p>
      {entry.rating?.helped === null && <RatingMark rating={entry.rating} />}
      {entry.rating && entry.delivery && <DeliveryMark delivery={entry.delivery} />}
      {event.type === "rated" && event.comment && (
        <blockquote className="rating-comment" dir="auto">
          {event.comment}
        </blockquote>
      )}
      {event.type === "page" && event.data !== null && (
        <details>
          <summary>Data</summary>
          <Value value={event.data} />
        </details>
      )}
    </div>
  );
}

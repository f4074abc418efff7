import { useInfiniteQuery } from "@tanstack/react-query";
import { SearchX, ThumbsDown, ThumbsUp } from "lucide-react";
import { Link } from "wouter";
import { CHANNEL_NAMES } from "../channels/marks";
import { previewText } from "../inbox/preview";
import { Badge } from "../ui/Badge";
import { Dialog } from "../ui/Dialog";
import { Empty, Loaded, LoadMore } from "../ui/states";
import { type Item, type Listing, listingQuery, type Report } from "./queries";
import {
  CAUSES,
  costOf,
  counted,
  FIGURES,
  formatDays,
  formatHour,
  formatSeconds,
  PURPOSES,
  tokensIn,
  WEEKDAYS,
} from "./words";

const CALLERS = { ai: "By the AI", flow: "By the flow", people: "By the team" };

interface ListDialogProps {
  site: string;
  report: Report;
  listing: Listing;
  onClose: () => void;
}

/** The conversations behind a number. */
export function ListDialog({ site, report, listing, onClose }: ListDialogProps) {
  const query = useInfiniteQuery(listingQuery(site, listing));
  const words = Object.hasOwn(FIGURES, listing.figure) ? FIGURES[listing.figure] : FIGURES.conversations;
  return (
    <Dialog title={words.label} wide onClose={onClose}>
      <p className="muted">{words.how}</p>
      <Loaded query={query}>
        {({ pages }) => {
          const items = pages.flatMap((page) => page.items);
          const moment = new Intl.DateTimeFormat(undefined, {
            dateStyle: "medium",
            timeStyle: "short",
            timeZone: report.time_zone,
          });
          return (
            <>
              <p className="report-narrowings">
                {narrowings(listing, report).map((text) => (
                  <Badge key={text}>{text}</Badge>
                ))}
              </p>
              {items.length === 0 && <Empty icon={SearchX} title="No conversation is behind this number" />}
              <ul className="report-list" aria-label="Conversations">
                {items.map((item) => (
                  <Row key={`${item.conversation.id} ${item.at}`} item={item} when={moment.format(new Date(item.at))} />
                ))}
              </ul>
            </>
          );
        }}
      </Loaded>
      <LoadMore query={query} />
    </Dialog>
  );
}

function narrowings(listing: Listing, { members }: Report): string[] {
  const { from, to, member, channel, tag, priority, weekday, hour, cause, helped, by, purpose } = listing;
  return [
    from && to && formatDays({ from, to }),
    members.find((one) => one.member.id === member)?.member.name,
    channel && CHANNEL_NAMES[channel],
    tag && `Tagged ${tag}`,
    priority && `Priority ${priority}`,
    weekday !== undefined && WEEKDAYS[weekday],
    hour !== undefined && formatHour(hour),
    cause && CAUSES[cause],
    helped !== undefined && (String(helped) === "true" ? "Helped" : "Did not help"),
    listing.function,
    by && CALLERS[by],
    purpose && PURPOSES[purpose],
    listing.model,
  ].filter((text): text is string => !!text);
}

function Row({ item, when }: { item: Item; when: string }) {
  const { conversation, question, seconds, helped, comment, reason, calls, spent } = item;
  return (
    <li>
      <Link href={`/inbox/${conversation.id}`}>
        <strong className="truncate">{conversation.visitor.label}</strong>
        {typeof seconds === "number" && <Badge tone="accent">{formatSeconds(seconds)}</Badge>}
        {typeof calls === "number" && <Badge tone="accent">{counted(calls, "call")}</Badge>}
        {spent && (
          <Badge tone="accent">
            {counted(tokensIn(spent), "token")} · {costOf(spent)}
          </Badge>
        )}
        {typeof helped === "boolean" && (
          <Badge tone={helped ? "success" : "danger"} icon={helped ? ThumbsUp : ThumbsDown}>
            {helped ? "Helped" : "Did not help"}
          </Badge>
        )}
        <time dateTime={item.at}>{when}</time>
        <p className="truncate" dir="auto">
          {question || (conversation.preview && previewText(conversation.preview))}
        </p>
        {(comment || reason) && (
          <p className="muted">
            {comment ? "Their comment" : "Handed off"}: <bdi>{comment ?? reason}</bdi>
          </p>
        )}
      </Link>
    </li>
  );
}

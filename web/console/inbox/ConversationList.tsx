import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { CircleCheck, Inbox } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { sitesQuery } from "../api/accounts";
import type { Conversation } from "../api/types";
import { useIsAdmin } from "../session/session";
import { Segmented } from "../ui/Segmented";
import { Empty, Loaded, LoadMore } from "../ui/states";
import { Age } from "../ui/time";
import { authorName, VisitorAvatar } from "./people";
import { conversationsQuery, type ListFilter } from "./queries";

export function ConversationList({ selected }: { selected: string | undefined }) {
  const [filter, setFilter] = useState<ListFilter>({ status: "open" });
  const query = useInfiniteQuery(conversationsQuery(filter));
  const { data: sites } = useQuery(sitesQuery);
  const severalSites = sites && sites.length > 1 ? sites : undefined;
  return (
    <section className="conversations" aria-label="Conversations">
      <header className="bar">
        <h1>Inbox</h1>
        <Segmented
          label="Status"
          options={{ open: "Open", snoozed: "Snoozed", resolved: "Resolved" }}
          value={filter.status}
          onChange={(status) => setFilter({ ...filter, status })}
        />
      </header>
      {severalSites && (
        <div className="conversations-filter">
          <select
            className="input"
            aria-label="Site"
            value={filter.site ?? ""}
            onChange={(event) => setFilter({ ...filter, site: event.target.value || undefined })}
          >
            <option value="">All sites</option>
            {severalSites.map(({ key, name }) => (
              <option key={key} value={key}>
                {name}
              </option>
            ))}
          </select>
        </div>
      )}
      <Loaded query={query}>
        {({ pages }) => {
          // A conversation that moved between two reads is in both.
          const conversations = [
            ...new Map(pages.flatMap(({ items }) => items).map((item) => [item.id, item])).values(),
          ];
          if (conversations.length === 0) return <NoConversations filter={filter} noSites={sites?.length === 0} />;
          return (
            <div className="conversations-scroll">
              <ul>
                {conversations.map((conversation) => (
                  <Row
                    key={conversation.id}
                    conversation={conversation}
                    site={severalSites?.find(({ key }) => key === conversation.site)?.name}
                    selected={conversation.id === selected}
                  />
                ))}
              </ul>
              <LoadMore query={query} />
            </div>
          );
        }}
      </Loaded>
    </section>
  );
}

function Row({ conversation, site, selected }: { conversation: Conversation; site?: string; selected: boolean }) {
  const { id, visitor, preview, online, members, waiting_since, last_activity_at } = conversation;
  const joined = members.length > 0 && `with ${members.map(({ name }) => name).join(", ")}`;
  const details = [site, joined].filter(Boolean).join(" · ");
  return (
    <li>
      <Link
        href={`/inbox/${id}`}
        className="conversation-row"
        aria-current={selected || undefined}
        data-waiting={waiting_since !== null}
      >
        <VisitorAvatar conversation={conversation} />
        <strong className="truncate">{visitor.label}</strong>
        <Age at={last_activity_at} />
        <span className="conversation-preview truncate">
          {preview && preview.author.kind !== "visitor" && `${authorName(preview.author, visitor)}: `}
          {preview?.text ?? "No messages yet"}
        </span>
        {waiting_since && (
          <span
            className="dot"
            data-tone="accent"
            role="img"
            aria-label="Waiting for an answer"
            title="Waiting for an answer"
          />
        )}
        {details && <span className="conversation-details truncate">{details}</span>}
        {online && <span className="visually-hidden">Online</span>}
      </Link>
    </li>
  );
}

function NoConversations({ filter, noSites }: { filter: ListFilter; noSites: boolean }) {
  const isAdmin = useIsAdmin();
  if (noSites) {
    return (
      <Empty icon={Inbox} title="No sites yet">
        {isAdmin ? <Link href="/settings/sites">Add your first site</Link> : "Ask an admin to give you a site."}
      </Empty>
    );
  }
  return filter.status === "open" ? (
    <Empty icon={Inbox} title="No open conversations">
      A conversation appears here as soon as a visitor writes.
    </Empty>
  ) : (
    <Empty icon={CircleCheck} title="No resolved conversations" />
  );
}

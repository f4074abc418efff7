import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { BadgeCheck, Ban, SearchX, UserRound, UsersRound } from "lucide-react";
import { useState } from "react";
import { api, body, byCursor } from "../api/client";
import type { Site, Visitor } from "../api/types";
import { CHANNEL_NAMES } from "../channels/marks";
import { useVisitorActions } from "../inbox/visitorActions";
import { Avatar } from "../ui/Avatar";
import { Badge } from "../ui/Badge";
import { Column } from "../ui/Column";
import { MoreMenu } from "../ui/Menu";
import { PageHeader } from "../ui/PageHeader";
import { Segmented } from "../ui/Segmented";
import { Empty, Loaded, LoadMore } from "../ui/states";
import { QUERY_CHARS, useSettled } from "../ui/words";

const VIEWS = { known: "Known", blocked: "Blocked" };
const FIND = "Find by name, address or user ID";

export function SiteVisitors({ site: { key } }: { site: Site }) {
  const [view, setView] = useState<keyof typeof VIEWS>("known");
  const [search, setSearch] = useState("");
  const filter = { q: useSettled(search) || undefined, blocked: view === "blocked" || undefined };
  const query = useInfiniteQuery({
    queryKey: ["visitors", key, filter],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/sites/{key}/visitors", { params: { path: { key }, query: { ...filter, cursor } } })),
    meta: { follows: ["visitors"] },
    placeholderData: keepPreviousData,
    ...byCursor,
  });

  return (
    <Column>
      <PageHeader
        title="Visitors"
        lead="Everyone who has signed in, has written by e-mail or Telegram, or whom a page has described, with or without a conversation."
      >
        <Segmented label="Show" options={VIEWS} value={view} onChange={setView} />
      </PageHeader>
      <div className="card">
        <div className="settings-tools">
          <input
            className="input"
            type="search"
            aria-label={FIND}
            placeholder={FIND}
            maxLength={QUERY_CHARS}
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
        </div>
        <Loaded query={query}>
          {({ pages }) => {
            const visitors = pages.flatMap(({ items }) => items);
            if (visitors.length === 0) return <Nobody {...filter} />;
            return (
              <ul className="settings-list" aria-label="Visitors">
                {visitors.map((visitor) => (
                  <Row key={visitor.id} visitor={visitor} site={key} />
                ))}
              </ul>
            );
          }}
        </Loaded>
      </div>
      <LoadMore query={query} />
    </Column>
  );
}

function Nobody({ q, blocked }: { q?: string; blocked?: boolean }) {
  if (q) {
    return (
      <Empty icon={SearchX} title="Nobody found">
        To find an anonymous visitor by what they wrote, search the inbox.
      </Empty>
    );
  }
  if (blocked) {
    return (
      <Empty icon={Ban} title="Nobody is blocked">
        To block a visitor, use the menu beside their name, here or in a conversation.
      </Empty>
    );
  }
  return (
    <Empty icon={UsersRound} title="No known visitors">
      They appear here once a page says who they are.
    </Empty>
  );
}

function Row({ visitor, site }: { visitor: Visitor; site: string }) {
  const { label, user, blocked } = visitor;
  const { commands, dialog, showConversations } = useVisitorActions(visitor, site);
  return (
    <li className="settings-row">
      <Avatar name={label} icon={user ? undefined : UserRound} />
      <div>
        <button type="button" className="settings-row-opener truncate" onClick={showConversations}>
          <bdi>{label}</bdi>
        </button>
        <span className="muted truncate">
          <bdi>{describe(visitor)}</bdi>
        </span>
      </div>
      {blocked ? <Badge tone="danger">Blocked</Badge> : user && <Badge icon={BadgeCheck}>Verified</Badge>}
      <MoreMenu label={`Actions for ${label}`} items={commands} />
      {dialog}
    </li>
  );
}

function describe({ user, contact, unverified }: Visitor) {
  if (contact) return `${CHANNEL_NAMES[contact.channel]} · ${contact.address}`;
  if (user) return [user.email, `User ID ${user.id}`].filter(Boolean).join(" · ");
  const claims = Object.values(unverified).filter((value) => typeof value === "string" || typeof value === "number");
  return claims.length > 0 ? `Unverified: ${claims.join(" · ")}` : "Anonymous";
}

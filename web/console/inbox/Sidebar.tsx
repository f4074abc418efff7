import "./sidebar.css";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { AppWindow, Eye, ShieldCheck, ShieldQuestion } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Conversation, Page, Visitor } from "../api/types";
import { Value } from "../calls/Value";
import { CHANNEL_ICONS, CHANNEL_NAMES, hasBrowser } from "../channels/marks";
import { useCommands } from "../commands/commands";
import { ReplyAddress } from "../follow-up/ReplyAddress";
import { FunctionList, type FunctionListProps } from "../functions/FunctionList";
import { accessOf } from "../page/access";
import { TheirPage } from "../page/TheirPage";
import { ActButton } from "../sending/ActButton";
import { useSession } from "../session/session";
import { TagsSection } from "../tags/tagging";
import { Badge } from "../ui/Badge";
import { Segmented } from "../ui/Segmented";
import { Loaded, Loading, LoadMore } from "../ui/states";
import { Time } from "../ui/time";
import { useWatching } from "../view/useWatching";
import { previewText } from "./preview";
import { conversationsQuery, functionsQuery, pagesQuery } from "./queries";
import { VisitorMenu } from "./VisitorMenu";

const VIEWS = { visitor: "Visitor and functions", page: "Their page" };

export function Sidebar({ conversation, onReveal }: Omit<FunctionListProps, "functions">) {
  const member = useSession().member.id;
  const pages = useQuery(pagesQuery(conversation.id)).data?.items ?? [];
  const functions = useQuery(functionsQuery(conversation.id));
  const access = accessOf(conversation, member, pages, functions.data?.items ?? []);
  const watching = useWatching(conversation);
  const canWatch = access.offered.has("share_page") && conversation.status !== "resolved";
  const [view, setView] = useState<keyof typeof VIEWS>(access.grant ? "page" : "visitor");
  const hasViews = access.offered.has("read_page") || canWatch || watching.isOn || view === "page";
  function reveal(wanted: keyof typeof VIEWS) {
    setView(wanted);
    onReveal();
  }
  function watch() {
    reveal("page");
    if (!watching.isOn && !watching.isAsking) watching.ask();
  }
  useCommands([
    hasViews && {
      group: "Conversation",
      label: "See their page",
      icon: AppWindow,
      keys: "P",
      run: () => reveal("page"),
    },
  ]);
  return (
    <aside className="sidebar" aria-label="Visitor and functions">
      {hasViews && <Segmented label="Show" options={VIEWS} value={view} onChange={setView} />}
      {view === "page" &&
        (functions.isPending ? (
          <Loading />
        ) : (
          <TheirPage conversation={conversation} access={access} watching={watching} />
        ))}
      <div className={view === "page" ? "sidebar-away" : undefined}>
        <TagsSection conversation={conversation} />
        <section className="sidebar-section">
          <header>
            <h2>Visitor</h2>
            {hasBrowser(conversation.channel) ? (
              <p className="sidebar-presence" role="status">
                <span className="dot" data-tone={conversation.online ? "success" : "neutral"} />
                {conversation.online ? "Online" : "Offline"}
              </p>
            ) : (
              <p className="sidebar-presence">{CHANNEL_NAMES[conversation.channel]}</p>
            )}
            <VisitorMenu conversation={conversation} />
          </header>
          <Pages pages={pages} />
          {canWatch && (
            <ActButton icon={Eye} onClick={watch}>
              See their page
            </ActButton>
          )}
          <Details visitor={conversation.visitor} />
          <ReplyAddress conversation={conversation} />
          <OtherConversations conversation={conversation} />
        </section>
        <section className="sidebar-section">
          <header>
            <h2>Functions</h2>
            <Link href={`/audit?conversation=${conversation.id}`}>Past calls</Link>
          </header>
          <Loaded query={functions}>
            {({ items }) => (
              <FunctionList conversation={conversation} functions={items} onReveal={() => reveal("visitor")} />
            )}
          </Loaded>
        </section>
      </div>
    </aside>
  );
}

function Pages({ pages }: { pages: Page[] }) {
  const current = pages.find((page) => page.active);
  const others = pages.filter((page) => !page.active);
  return (
    <>
      {current && <PageView page={current} />}
      {others.length > 0 && (
        <details className="sidebar-details">
          <summary>{others.length === 1 ? "1 other tab" : `${others.length} other tabs`}</summary>
          {others.map((page) => (
            <PageView key={page.id} page={page} />
          ))}
        </details>
      )}
    </>
  );
}

/** The address is no link, because the visitor can make it anything. */
function PageView({ page: { title, url } }: { page: Page }) {
  return (
    <div className="sidebar-page">
      <AppWindow />
      <p className="truncate" title={title}>
        {title || "Untitled page"}
      </p>
      <p className="hint truncate" title={url}>
        {url}
      </p>
    </div>
  );
}

function ContactView({ contact: { channel, address } }: { contact: NonNullable<Visitor["contact"]> }) {
  const Icon = CHANNEL_ICONS[channel];
  return (
    <div className="sidebar-page">
      <Icon />
      <p className="truncate" title={address}>
        {address}
      </p>
      <p className="hint">The site has not verified who this is.</p>
    </div>
  );
}

function Details({ visitor: { user, contact, unverified } }: { visitor: Visitor }) {
  const identity =
    user &&
    Object.entries({ "User ID": user.id, Name: user.name, "E-mail": user.email }).filter(([, value]) => value !== null);
  return (
    <>
      {user && identity ? (
        <details className="sidebar-details" open aria-label="Verified details">
          <summary>
            Signed by the site
            <Badge tone="success" icon={ShieldCheck}>
              Verified
            </Badge>
          </summary>
          <Value value={Object.fromEntries(identity)} />
          {Object.keys(user.data).length > 0 && <Value value={user.data} />}
        </details>
      ) : contact ? (
        <ContactView contact={contact} />
      ) : (
        <p className="hint">Anonymous: the site has not verified who this is.</p>
      )}
      {Object.keys(unverified).length > 0 && (
        <details className="sidebar-details" open aria-label="Unverified details">
          <summary>
            Claimed by the page
            <Badge tone="warning" icon={ShieldQuestion}>
              Unverified
            </Badge>
          </summary>
          <Value value={unverified} />
        </details>
      )}
    </>
  );
}

function OtherConversations({ conversation }: { conversation: Conversation }) {
  const query = useInfiniteQuery(conversationsQuery({ visitor: conversation.visitor.id }));
  const others = query.data?.pages.flatMap(({ items }) => items).filter(({ id }) => id !== conversation.id) ?? [];
  if (others.length === 0) return null;
  const earlier = others.every(({ created_at }) => created_at < conversation.created_at);
  return (
    <details className="sidebar-details" open={others.length <= 3}>
      <summary>
        {others.length}
        {query.hasNextPage && "+"} {earlier ? "earlier" : "other"} conversation{others.length > 1 && "s"}
      </summary>
      <ul>
        {others.map(({ id, preview, created_at }) => (
          <li key={id}>
            <Link href={`/inbox/${id}`} className="sidebar-conversation">
              <span className="truncate">{(preview && previewText(preview)) || "No text"}</span>{" "}
              <Time at={created_at} format="day" />
            </Link>
          </li>
        ))}
      </ul>
      <LoadMore query={query} />
    </details>
  );
}

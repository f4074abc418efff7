import "./list.css";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { ArrowDown, ArrowUp, AtSign, Inbox, SearchX, ShieldAlert } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { NotificationOffer } from "../alerts/NotificationOffer";
import { sitesQuery } from "../api/accounts";
import { approvalsQuery } from "../calls/approvals";
import { callerName } from "../calls/status";
import { SetUpLink } from "../checklist/SetUpLink";
import { useCommands } from "../commands/commands";
import { Outcome } from "../selection/Outcome";
import { SelectionBar } from "../selection/SelectionBar";
import { useSelection } from "../selection/useSelection";
import { useSelectionKeys } from "../selection/useSelectionKeys";
import { useIsAdmin } from "../session/session";
import { useChosenSite } from "../sites/chosen";
import { Empty, Loaded, LoadMore } from "../ui/states";
import { useSettled } from "../ui/words";
import { ConversationRow, linkTo } from "./ConversationRow";
import { toListFilter, useListFilter } from "./filter";
import { ListControls } from "./ListControls";
import { useNeighbours } from "./neighbours";
import { conversationsQuery, type ListFilter } from "./queries";

export function ConversationList({ selected }: { selected: string | undefined }) {
  const [chosen] = useListFilter();
  const [search, setSearch] = useState("");
  const q = useSettled(search);
  // A search looks everywhere, since the conversation that is wanted has usually been resolved.
  const filter: ListFilter = q
    ? { q, site: chosen.site, tag: chosen.tag, priority: chosen.priority }
    : toListFilter(chosen);
  const query = useInfiniteQuery(conversationsQuery(filter));
  const { data: sites } = useQuery(sitesQuery);
  const mixedSites = sites && sites.length > 1 && !filter.site ? sites : undefined;
  // A conversation that moved between two reads is in both.
  const items = query.data?.pages.flatMap(({ items }) => items) ?? [];
  const conversations = [...new Map(items.toReversed().map((item) => [item.id, item])).values()].reverse();

  const selection = useSelection(conversations, JSON.stringify({ ...filter, order: undefined }));
  useSelectionKeys(selection, conversations.find(({ id }) => id === selected)?.id);

  const [, navigate] = useLocation();
  const neighbour = useNeighbours(conversations, selected, filter);
  function step(by: 1 | -1) {
    const next = neighbour(by);
    // Or X would go on meaning the row that was pressed last.
    document.querySelector<HTMLElement>(".conversation-item :focus")?.blur();
    if (next) navigate(linkTo(next));
    else if (by > 0 && query.hasNextPage) query.fetchNextPage();
  }
  useCommands([
    { group: "Inbox", label: "Next conversation", icon: ArrowDown, keys: "J", run: () => step(1) },
    { group: "Inbox", label: "Previous conversation", icon: ArrowUp, keys: "K", run: () => step(-1) },
  ]);

  return (
    <section className="conversations" aria-label="Conversations">
      <ListControls
        search={search}
        onSearch={setSearch}
        onSelect={selection.isActive ? selection.clear : selection.begin}
      />
      <div className="conversations-scroll">
        <Approvals />
        <Loaded query={query}>
          {() =>
            conversations.length === 0 && !query.hasNextPage ? (
              <NoConversations filter={filter} noSites={sites?.length === 0} />
            ) : (
              <>
                <ul>
                  {conversations.map((conversation) => (
                    <ConversationRow
                      key={conversation.id}
                      conversation={conversation}
                      site={mixedSites?.find(({ key }) => key === conversation.site)?.name}
                      query={q}
                      selected={conversation.id === selected}
                      selection={selection}
                    />
                  ))}
                </ul>
                <LoadMore query={query} />
              </>
            )
          }
        </Loaded>
      </div>
      <Outcome />
      {selection.isActive ? <SelectionBar selection={selection} /> : <NotificationOffer />}
    </section>
  );
}

/** These expire within minutes, so they stand above every view. */
function Approvals() {
  const calls = useQuery(approvalsQuery).data?.items ?? [];
  if (calls.length === 0) return null;
  return (
    <ul aria-label="Waiting for your approval">
      {calls.map((call) => (
        <li key={call.id}>
          <Link href={`/inbox/${call.conversation}?call=${call.id}`} state={{}} className="approval">
            <ShieldAlert />
            <strong className="truncate">
              Approve <code>{call.name}</code>?
            </strong>
            <span className="truncate">Asked by {callerName(call)}</span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

const NONE_IN_VIEW = {
  mine: "None is assigned to you.",
  unassigned: "None is unassigned.",
  ai: "None is with the flow.",
  waiting: "Nobody is waiting.",
};

function NoConversations({ filter, noSites }: { filter: ListFilter; noSites: boolean }) {
  const { q, status, view, tag, priority } = filter;
  const isAdmin = useIsAdmin();
  const { site } = useChosenSite();
  if (noSites) {
    return (
      <Empty icon={Inbox} title="No sites yet">
        {isAdmin ? <Link href="/settings/sites">Add your first site</Link> : "Ask an admin to give you a site."}
      </Empty>
    );
  }
  if (tag || priority) {
    const filters = [tag && "tag", priority && "priority"].filter(Boolean).join(" and ");
    return (
      <Empty icon={SearchX} title="Nothing found">
        No conversation here has this {filters}. Change that above to see more.
      </Empty>
    );
  }
  if (q) {
    return (
      <Empty icon={SearchX} title="Nothing found">
        No message, note, name or address has all of these words.
      </Empty>
    );
  }
  if (view === "mentions") {
    return (
      <Empty icon={AtSign} title="No mentions">
        When a colleague writes @ and your name in a note, the conversation appears here.
      </Empty>
    );
  }
  return (
    <Empty icon={Inbox} title={`No ${status} conversations${view ? " here" : ""}`}>
      {view ? NONE_IN_VIEW[view] : status === "open" && "A conversation appears here as soon as a visitor writes."}
      {site && !view && status === "open" && <SetUpLink key={site.key} site={site} />}
    </Empty>
  );
}

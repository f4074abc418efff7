import { useQuery } from "@tanstack/react-query";
import { AlarmClock, ArrowDownWideNarrow, AtSign, CircleCheck, Inbox, ListChecks, Search } from "lucide-react";
import { useRef } from "react";
import { type Command, useCommands } from "../commands/commands";
import { NewMail } from "../follow-up/NewMail";
import { useSavedViews } from "../saved-views/useSavedViews";
import { TagFilters } from "../tags/TagFilters";
import { Button } from "../ui/Button";
import { Segmented } from "../ui/Segmented";
import { QUERY_CHARS } from "../ui/words";
import { type Filter, useLinkedView, useListFilter } from "./filter";
import { countsQuery } from "./queries";

const HIGHEST_COUNT = 1_000;
const shortCount = (count: number) => (count < HIGHEST_COUNT ? count : "999+");
const VIEWS = [
  { view: undefined, label: "All", command: "Show all open conversations" },
  { view: "mine", label: "Mine", command: "Show mine" },
  { view: "unassigned", label: "Unassigned", command: "Show the unassigned" },
  { view: "ai", label: "Flow", command: "Show those with the flow" },
] as const;

const ORDERS = [
  { order: "priority", label: "Urgent first", command: "Sort by priority, then by longest waiting" },
  { order: "waiting", label: "Longest waiting first", command: "Sort by longest waiting" },
  { order: "activity", label: "Latest activity first", command: "Sort by latest activity" },
] as const;
/** A command shows all that its name says. */
const UNFILTERED = { view: undefined, tag: undefined, priority: undefined };

interface ListControlsProps {
  search: string;
  onSearch: (text: string) => void;
  onSelect: () => void;
}

export function ListControls({ search, onSearch, onSelect }: ListControlsProps) {
  const [filter, setFilter] = useListFilter();
  const counts = useQuery(countsQuery(filter.site)).data;
  const searchBox = useRef<HTMLInputElement>(null);

  function show(change: Partial<Filter>) {
    onSearch("");
    setFilter(change);
  }

  useLinkedView(show);
  const savedViews = useSavedViews(filter, show);
  const hasStatus = !search && filter.view !== "mentions";
  const showMentions = () => show({ ...UNFILTERED, view: "mentions" });
  const group = "Inbox";
  useCommands([
    { group, label: "Search conversations", icon: Search, keys: "/", run: () => searchBox.current?.focus() },
    ...VIEWS.map(
      ({ view, command: label }, index): Command => ({
        group,
        label,
        icon: Inbox,
        keys: String(index + 1),
        run: () => show({ ...UNFILTERED, status: "open", view }),
      }),
    ),
    { group, label: "Show my mentions", icon: AtSign, keys: "5", run: showMentions },
    { group, label: "Show the snoozed", icon: AlarmClock, run: () => show({ ...UNFILTERED, status: "snoozed" }) },
    { group, label: "Show the resolved", icon: CircleCheck, run: () => show({ ...UNFILTERED, status: "resolved" }) },
    ...ORDERS.filter(({ order }) => order !== filter.order).map(
      ({ order, command: label }): Command => ({
        group,
        label,
        icon: ArrowDownWideNarrow,
        run: () => setFilter({ order }),
      }),
    ),
  ]);

  return (
    <>
      <header className="bar">
        <h1>Inbox</h1>
        {hasStatus && (
          <Segmented
            label="Status"
            options={{ open: "Open", snoozed: "Snoozed", resolved: "Resolved" }}
            value={filter.status}
            onChange={(status) => show({ status })}
          />
        )}
      </header>
      <div className="conversations-controls">
        <div className="conversations-top">
          <search className="conversations-search">
            <Search />
            <input
              ref={searchBox}
              className="input"
              type="search"
              aria-label="Search conversations"
              placeholder="Search"
              maxLength={QUERY_CHARS}
              value={search}
              onChange={(event) => onSearch(event.target.value)}
              onKeyDown={({ key, currentTarget }) => {
                if (key === "Escape" && !search) currentTarget.blur();
                if (key === "ArrowDown") document.querySelector<HTMLElement>(".conversation-row")?.focus();
              }}
            />
          </search>
          <Button look="quiet" icon={ListChecks} aria-label="Select several" onClick={onSelect} />
          {!search && savedViews.button}
          <NewMail />
        </div>
        {!search && (
          <fieldset className="conversations-views" aria-label="View">
            {VIEWS.map(({ view, label }) => {
              const count = view && filter.status === "open" ? (counts?.[view] ?? 0) : 0;
              return (
                <button key={label} type="button" aria-pressed={view === filter.view} onClick={() => show({ view })}>
                  {label} {count > 0 && <span>{shortCount(count)}</span>}
                </button>
              );
            })}
          </fieldset>
        )}
        {!search && (
          <fieldset className="saved-views" aria-label="Your views">
            <button type="button" aria-pressed={filter.view === "mentions"} onClick={showMentions}>
              <AtSign /> Mentions {!!counts?.mentions && <span className="count">{shortCount(counts.mentions)}</span>}
            </button>
            {savedViews.chips}
          </fieldset>
        )}
        <div className="conversations-options">
          {hasStatus && filter.status === "open" && (
            <select
              aria-label="Order"
              value={filter.order}
              onChange={(event) => setFilter({ order: event.target.value as Filter["order"] })}
            >
              {ORDERS.map(({ order, label }) => (
                <option key={order} value={order}>
                  {label}
                </option>
              ))}
            </select>
          )}
          <TagFilters filter={filter} onChange={setFilter} />
        </div>
      </div>
      {savedViews.dialog}
    </>
  );
}

import "./audit.css";
import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Download, RefreshCw, ScrollText, SearchX, X } from "lucide-react";
import { useState } from "react";
import { sitesQuery } from "../api/accounts";
import { api, body, byCursor } from "../api/client";
import type { Call } from "../api/types";
import { callerName, StatusBadge } from "../calls/status";
import { useIsAdmin } from "../session/session";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Loaded, LoadMore } from "../ui/states";
import { formatDuration, Time } from "../ui/time";
import { CallDialog } from "./CallDialog";
import { FilterBar } from "./FilterBar";
import { exportUrl, toQuery, useFilters } from "./filters";

export function AuditPage() {
  const [filters, setFilters] = useFilters();
  const isAdmin = useIsAdmin();
  const filtered = Object.keys(filters).length > 0;
  // Not live: rows must not move while someone reads them.
  const query = useInfiniteQuery({
    queryKey: ["calls", filters],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/calls", { params: { query: { ...toQuery(filters), limit: 50, cursor } } })),
    placeholderData: keepPreviousData,
    ...byCursor,
  });

  return (
    <div className="page">
      <PageHeader title="Audit log" lead="Every call to a page's function: who made it, for whom, and how it ended.">
        <Button icon={RefreshCw} aria-label="Refresh" busy={query.isRefetching} onClick={() => query.refetch()} />
        {isAdmin && (
          <>
            <a className="button" href={exportUrl(filters, "csv")} download>
              <Download /> Export CSV
            </a>
            <a className="button" href={exportUrl(filters, "jsonl")} download>
              <Download /> Export JSON Lines
            </a>
          </>
        )}
      </PageHeader>
      <FilterBar filters={filters} onChange={setFilters} />
      {filtered && (
        <div className="audit-applied">
          {filters.conversation && <Badge tone="accent">One conversation only</Badge>}
          <Button look="quiet" small icon={X} onClick={() => setFilters({})}>
            Clear filters
          </Button>
        </div>
      )}
      <div className="card">
        <Loaded query={query}>
          {({ pages }) => {
            const calls = pages.flatMap(({ items }) => items);
            if (calls.length > 0) return <CallTable calls={calls} />;
            return filtered ? (
              <Empty icon={SearchX} title="No call matches these filters" />
            ) : (
              <Empty icon={ScrollText} title="No calls yet">
                Run a function from a conversation, and it is recorded here.
              </Empty>
            );
          }}
        </Loaded>
      </div>
      <LoadMore query={query} />
    </div>
  );
}

function CallTable({ calls }: { calls: Call[] }) {
  const sites = useQuery(sitesQuery).data;
  const [openedId, setOpenedId] = useState<string>();
  // Looked up each time, so that the dialog shows what a decision or a cancel did.
  const opened = calls.find(({ id }) => id === openedId);
  const siteName = (call: Call) => sites?.find(({ key }) => key === call.site)?.name ?? call.site;
  return (
    <>
      <table className="table audit-table" aria-label="Calls">
        <thead>
          <tr>
            <th>Function</th>
            <th className="audit-outcome">Outcome</th>
            <th className="audit-extra">Caller</th>
            <th className="audit-extra">User</th>
            <th className="audit-extra">Site</th>
            <th className="audit-extra audit-duration">Duration</th>
            <th className="audit-time wide-only">Time</th>
          </tr>
        </thead>
        <tbody>
          {calls.map((call) => (
            <tr key={call.id}>
              <td className="truncate">
                <button type="button" className="audit-open" onClick={() => setOpenedId(call.id)}>
                  <code>{call.name}</code>
                </button>
                <p className="hint audit-summary truncate">
                  {callerName(call)} · <Time at={call.created_at} format="day" />
                </p>
              </td>
              <td>
                <StatusBadge call={call} />
              </td>
              <td className="audit-extra truncate">{callerName(call)}</td>
              <td className="audit-extra truncate">{call.user ?? <span className="muted">Anonymous</span>}</td>
              <td className="audit-extra truncate">{siteName(call)}</td>
              <td className="audit-extra audit-duration muted">
                {call.duration_ms !== null && formatDuration(call.duration_ms)}
              </td>
              <td className="wide-only muted truncate">
                <Time at={call.created_at} format="moment" />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {opened && <CallDialog call={opened} site={siteName(opened)} onClose={() => setOpenedId(undefined)} />}
    </>
  );
}

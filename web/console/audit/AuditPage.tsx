import "./audit.css";
import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { ArrowUp, ScrollText, SearchX, X } from "lucide-react";
import { useState } from "react";
import type { Call } from "../api/types";
import { useIsAdmin } from "../session/session";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Failure, Loaded, LoadMore } from "../ui/states";
import { CallDialog } from "./CallDialog";
import { CallTable } from "./CallTable";
import { useExport } from "./exporting";
import { FilterBar } from "./FilterBar";
import { useFilters, useSettledFilters } from "./filters";
import { callsQuery, newestCallQuery } from "./queries";

export function AuditPage() {
  const [filters, setFilters] = useFilters();
  const settled = useSettledFilters(filters);
  const isAdmin = useIsAdmin();
  const filtered = Object.keys(filters).length > 0;
  const [opened, setOpened] = useState<Pick<Call, "id" | "conversation">>();

  const [showing, setShowing] = useState(0);
  const showNewer = () => setShowing((count) => count + 1);
  const query = useInfiniteQuery(callsQuery(settled, showing));
  const top = query.isPlaceholderData ? undefined : query.data?.pages[0]?.top;
  const newest = useQuery(newestCallQuery(settled)).data ?? "";
  // The file has the newer calls too, so the screen follows it.
  const exporting = useExport(filters, showNewer);

  return (
    <div className="page">
      <PageHeader title="Audit log" lead="Every call to a page's function: who made it, for whom, and how it ended.">
        {isAdmin && exporting.buttons}
      </PageHeader>
      <Failure error={exporting.error} />
      <FilterBar filters={filters} onChange={setFilters} />
      <div className="audit-applied">
        {filters.conversation && <Badge tone="accent">One conversation only</Badge>}
        {filtered && (
          <Button look="quiet" small icon={X} onClick={() => setFilters({})}>
            Clear filters
          </Button>
        )}
        <div className="audit-newer" role="status">
          {top !== undefined && newest > top && (
            <Button small icon={ArrowUp} onClick={showNewer}>
              Show newer calls
            </Button>
          )}
        </div>
      </div>
      <div className="card">
        <Loaded query={query}>
          {({ pages }) => {
            const calls = pages.flatMap(({ items }) => items);
            if (calls.length > 0) {
              return <CallTable calls={calls} onOpen={({ id, conversation }) => setOpened({ id, conversation })} />;
            }
            return filtered ? (
              <Empty icon={SearchX} title="No call matches these filters">
                Loosen or clear them to see more.
              </Empty>
            ) : (
              <Empty icon={ScrollText} title="No calls yet">
                Run a function from a conversation, and it is recorded here.
              </Empty>
            );
          }}
        </Loaded>
      </div>
      <LoadMore query={query} />
      {opened && <CallDialog call={opened} onClose={() => setOpened(undefined)} />}
    </div>
  );
}

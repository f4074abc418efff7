import "../flows.css";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Route as RouteIcon } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { api, body, byCursor } from "../../api/client";
import type { Run, Site } from "../../api/types";
import { Prose } from "../../catalogue/Prose";
import { Column } from "../../ui/Column";
import { PageHeader } from "../../ui/PageHeader";
import { Empty, Loaded, LoadMore } from "../../ui/states";
import { formatDuration, Time } from "../../ui/time";
import { FailedCalls, RUN_STATUSES, RunBadge, tokens } from "./RunBadge";

const UNANSWERED = "unanswered";

export default function RunList({ site: { key } }: { site: Site }) {
  // In the address, so that it is still there on the way back from a run.
  const [params, setParams] = useSearchParams();
  const status = (Object.keys(RUN_STATUSES) as Run["status"][]).find((status) => status === params.get("status"));
  const unanswered = params.get("status") === UNANSWERED;
  const query = useInfiniteQuery({
    queryKey: ["site-runs", key, status, unanswered],
    queryFn: ({ pageParam: cursor }) =>
      body(
        api.GET("/sites/{key}/runs", { params: { path: { key }, query: { status, unanswered, limit: 50, cursor } } }),
      ),
    meta: { follows: ["runs"] },
    ...byCursor,
  });
  return (
    <Column>
      <PageHeader
        title="Runs"
        lead="Each time that the flow or the AI agent answered. Open one to see what it did, step by step."
      >
        <select
          className="input"
          aria-label="Status"
          value={unanswered ? UNANSWERED : (status ?? "")}
          onChange={({ target }) => setParams(target.value ? { status: target.value } : {}, { replace: true })}
        >
          <option value="">Any status</option>
          {Object.entries(RUN_STATUSES).map(([value, { label }]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
          <option value={UNANSWERED}>Left unanswered</option>
        </select>
      </PageHeader>
      <div className="card">
        <Loaded query={query}>
          {({ pages }) => {
            const runs = pages.flatMap(({ items }) => items);
            if (runs.length > 0) return <RunTable runs={runs} />;
            return (
              <Empty icon={RouteIcon} title={status || unanswered ? "No run has this status" : "No runs yet"}>
                {status || unanswered
                  ? "Choose another status."
                  : "Publish the AI agent or a flow, and each of its answers is listed here. Tests are left out."}
              </Empty>
            );
          }}
        </Loaded>
      </div>
      <LoadMore query={query} />
    </Column>
  );
}

function RunTable({ runs }: { runs: Run[] }) {
  return (
    <table className="table flow-runs" aria-label="Runs">
      <thead>
        <tr>
          <th>Question</th>
          <th>Status</th>
          <th className="wide-only">Version</th>
          <th className="wide-only">Took</th>
          <th className="wide-only">Details</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <tr key={run.id}>
            <td>
              <Link className="flow-runs-question truncate" href={`/runs/${run.id}`} dir="auto">
                {run.question || (run.question === null ? "No message" : "A file")}
              </Link>
              <span className="hint">
                <Time at={run.created_at} format="moment" />
              </span>
            </td>
            <td>
              <span className="flow-buttons">
                <RunBadge status={run.status} unanswered={run.unanswered} />
                <FailedCalls count={run.failed_calls} />
              </span>
            </td>
            <td className="wide-only">{run.flow_version}</td>
            <td className="wide-only">
              {run.ended_at && formatDuration(Date.parse(run.ended_at) - Date.parse(run.created_at))}
            </td>
            <td className="wide-only muted truncate">
              <Prose text={run.error ?? tokens(run)} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

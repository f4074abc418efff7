import { useState } from "react";
import { Link } from "wouter";
import type { FunctionReport, Site } from "../api/types";
import { CALLERS } from "../calls/status";
import { formatDuration } from "../ui/time";
import { OutcomesBar } from "./CallsChart";
import { functionPath } from "./queries";
import { Badges, CALLER_KINDS, mayCall } from "./standing";

export function FunctionTable({ site, functions }: { site: Site; functions: FunctionReport[] }) {
  const [search, setSearch] = useState("");
  const wanted = search.trim().toLowerCase();
  const shown = functions.filter(({ name, model_name }) => `${name} ${model_name}`.toLowerCase().includes(wanted));
  const slowest = Math.max(1, ...functions.map(({ usage }) => usage.p95_ms ?? 0));
  return (
    <>
      <div className="catalogue-row">
        <h2>{functions.length === 1 ? "1 function" : `${functions.length} functions`}</h2>
        <input
          className="input"
          type="search"
          aria-label="Search functions"
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </div>
      <table className="table" aria-label="Functions">
        <thead>
          <tr>
            <th>Function</th>
            <th className="wide-only">A model sees</th>
            <th>Calls</th>
            <th className="wide-only">Outcomes</th>
            <th className="wide-only">Median / 95%</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((report) => (
            <Row key={report.name} site={site} report={report} slowest={slowest} />
          ))}
          {shown.length === 0 && (
            <tr>
              <td className="muted">No function matches.</td>
            </tr>
          )}
        </tbody>
      </table>
    </>
  );
}

function Row({ site, report, slowest }: { site: Site; report: FunctionReport; slowest: number }) {
  const { name, model_name, manifest, policy, usage } = report;
  const { calls, callers, outcomes, p50_ms, p95_ms } = usage;
  const byCaller = CALLER_KINDS.filter((kind) => callers[kind] > 0).map(
    (kind) => `${CALLERS[kind]}\u00a0${callers[kind].toLocaleString()}`,
  );
  return (
    <tr>
      <td>
        <div className="catalogue-name">
          <Link href={functionPath(site.key, name)}>
            <bdi>{name}</bdi>
          </Link>
          <Badges site={site} report={report} />
        </div>
        <p className="hint truncate">{(policy.pinned ?? manifest)?.description}</p>
      </td>
      <td className="wide-only">
        {mayCall(site, report, "ai") ? <code>{model_name}</code> : <span className="hint">Not offered</span>}
      </td>
      <td>
        {calls.toLocaleString()}
        <p className="hint">{byCaller.join(", ")}</p>
      </td>
      <td className="wide-only">
        {calls > 0 && (
          <>
            {Math.floor((100 * outcomes.ok) / calls)}% ok
            <OutcomesBar outcomes={outcomes} />
          </>
        )}
      </td>
      <td className="wide-only">
        {p50_ms !== null && p95_ms !== null && (
          <>
            {formatDuration(p50_ms)} / {formatDuration(p95_ms)}
            <span className="time-bar" aria-hidden>
              <span style={{ width: `${(100 * p50_ms) / slowest}%` }} />
              <span style={{ width: `${(100 * (p95_ms - p50_ms)) / slowest}%` }} />
            </span>
          </>
        )}
      </td>
    </tr>
  );
}

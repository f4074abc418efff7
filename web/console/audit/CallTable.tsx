import type { Call } from "../api/types";
import { callerName, StatusBadge } from "../calls/status";
import { formatDuration, Time } from "../ui/time";
import { isErased, SiteName } from "./facts";

export function CallTable({ calls, onOpen }: { calls: Call[]; onOpen: (call: Call) => void }) {
  return (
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
              <button type="button" className="audit-open" onClick={() => onOpen(call)}>
                {call.summary === null ? <code>{call.name}</code> : <bdi title={call.name}>{call.summary}</bdi>}
              </button>
              <p className="hint audit-summary truncate">
                {callerName(call)} · <Time at={call.created_at} format="day" />
              </p>
            </td>
            <td>
              <StatusBadge call={call} />
            </td>
            <td className="audit-extra truncate">{callerName(call)}</td>
            <td className="audit-extra truncate">
              {call.user ?? <span className="muted">{isErased(call) ? "Erased" : "Anonymous"}</span>}
            </td>
            <td className="audit-extra truncate">
              <SiteName call={call} />
            </td>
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
  );
}

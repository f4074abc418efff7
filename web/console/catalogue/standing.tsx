// How a function stands with its site: who can call it once the policy has had its say, and the badges that say so.

import { Pin } from "lucide-react";
import type { CallerKind, FunctionReport, Site } from "../api/types";
import { Badge } from "../ui/Badge";

export const CALLER_KINDS: CallerKind[] = ["member", "api", "ai", "flow"];

export function mayCall(site: Site, { manifest, policy }: FunctionReport, caller: CallerKind): boolean {
  if (!manifest || policy.off || (site.pinned_only && !policy.pinned)) return false;
  return [manifest.callers, policy.callers, policy.pinned?.callers].every(
    (callers) => callers?.includes(caller) ?? true,
  );
}

export function Badges({ site, report }: { site: Site; report: FunctionReport }) {
  const { policy, manifest, dropped, drift } = report;
  const any = (flag: "confirm" | "sensitive") => policy[flag] || policy.pinned?.[flag] || manifest?.[flag];
  return (
    <>
      {dropped !== null && <Badge tone="danger">Dropped</Badge>}
      {report.no_longer_declared && <Badge tone="warning">No longer declared</Badge>}
      {policy.off && <Badge tone="danger">Off</Badge>}
      {site.pinned_only && !policy.pinned && <Badge tone="danger">Not pinned</Badge>}
      {policy.pinned && (
        <Badge tone={drift.length > 0 ? "warning" : "accent"} icon={Pin}>
          {drift.length > 0 ? "Drifted" : "Pinned"}
        </Badge>
      )}
      {policy.approvers && <Badge>Needs approval</Badge>}
      {any("confirm") && <Badge>Asks the visitor</Badge>}
      {any("sensitive") && <Badge>Sensitive</Badge>}
      {(policy.callers || policy.members) && <Badge>Restricted</Badge>}
    </>
  );
}

// How a function stands with its site: who can call it once the policy has had its say, and the badges that say so.

import { Pin } from "lucide-react";
import type { CallerKind, FunctionReport, Site } from "../api/types";
import { Badge } from "../ui/Badge";

export const CALLER_KINDS: CallerKind[] = ["member", "api", "ai", "flow"];

/** Why the site keeps `caller` from a function that the page may well allow. */
export function barrier(site: Site, { policy }: FunctionReport, caller: CallerKind): string | undefined {
  if (policy.off) return "the site's policy has turned it off";
  if (site.pinned_only && !policy.pinned) return "it is not pinned, and the site accepts pinned functions only";
  if (policy.callers?.includes(caller) === false) return `the site's policy leaves out the caller \`${caller}\``;
  if (policy.pinned?.callers.includes(caller) === false) return `its pin leaves out the caller \`${caller}\``;
  return undefined;
}

export function mayCall(site: Site, report: FunctionReport, caller: CallerKind): boolean {
  return Boolean(report.manifest?.callers.includes(caller)) && !barrier(site, report, caller);
}

export function Badges({ site, report }: { site: Site; report: FunctionReport }) {
  const { policy, manifest, dropped, drift } = report;
  const any = (flag: "confirm" | "sensitive") => policy[flag] || policy.pinned?.[flag] || manifest?.[flag];
  return (
    <>
      {dropped !== null && <Badge tone="danger">Dropped</Badge>}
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

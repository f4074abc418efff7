import { Ban, Check, CircleHelp, Hourglass, type LucideIcon, X } from "lucide-react";
import type { Call, CallerKind, CallStatus } from "../api/types";
import { Badge, type Tone } from "../ui/Badge";

/** Each label answers the question that matters next: did the handler run? */
export const STATUSES: Record<CallStatus, { label: string; tone: Tone; icon: LucideIcon }> = {
  pending: { label: "Running", tone: "accent", icon: Hourglass },
  ok: { label: "Succeeded", tone: "success", icon: Check },
  error: { label: "Ran and failed", tone: "danger", icon: X },
  refused: { label: "Did not run", tone: "neutral", icon: Ban },
  timeout: { label: "May have run", tone: "warning", icon: CircleHelp },
  interrupted: { label: "May have run", tone: "warning", icon: CircleHelp },
};

export const CALLERS: Record<CallerKind, string> = { member: "Member", api: "API", ai: "AI agent", flow: "Flow" };

export function StatusBadge({ status }: { status: CallStatus }) {
  const { label, tone, icon } = STATUSES[status];
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}

export function callerName({ caller, member }: Call): string {
  if (!member) return CALLERS[caller];
  return caller === "api" ? `${member.name} (API)` : member.name;
}

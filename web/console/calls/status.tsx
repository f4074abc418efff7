import { Ban, Check, CircleHelp, Hourglass, type LucideIcon, ShieldAlert, X } from "lucide-react";
import type { Call, CallerKind, CallStatus } from "../api/types";
import { Badge, type Tone } from "../ui/Badge";
import { awaitsApproval } from "./approvals";

type Look = { label: string; tone: Tone; icon: LucideIcon };

/** Each label answers the question that matters next: did the handler run? */
export const STATUSES: Record<CallStatus, Look> = {
  pending: { label: "Running", tone: "accent", icon: Hourglass },
  ok: { label: "Succeeded", tone: "success", icon: Check },
  error: { label: "Ran and failed", tone: "danger", icon: X },
  refused: { label: "Did not run", tone: "neutral", icon: Ban },
  timeout: { label: "May have run", tone: "warning", icon: CircleHelp },
  interrupted: { label: "May have run", tone: "warning", icon: CircleHelp },
};

export const CALLERS: Record<CallerKind, string> = { member: "Member", api: "API", ai: "AI agent", flow: "Flow" };

export const awaitsConsent = ({ status, confirm, consented_at }: Call) =>
  status === "pending" && confirm && !consented_at;

/** A call that waits for someone's word is pending, but is not running. */
export function lookOf(call: Call): Look {
  if (awaitsApproval(call)) return { label: "Needs approval", tone: "warning", icon: ShieldAlert };
  if (awaitsConsent(call)) return { ...STATUSES.pending, label: "Asking the visitor" };
  return STATUSES[call.status];
}

export function StatusBadge({ call }: { call: Call }) {
  const { label, tone, icon } = lookOf(call);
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

import type { Run } from "../../api/types";
import { Badge, type Tone } from "../../ui/Badge";
import { CAUSES } from "../../unanswered/words";

export const RUN_STATUSES: Record<Run["status"], { label: string; tone: Tone }> = {
  running: { label: "Running", tone: "accent" },
  waiting: { label: "Waiting for an answer", tone: "accent" },
  completed: { label: "Completed", tone: "success" },
  handed_off: { label: "Handed off", tone: "neutral" },
  failed: { label: "Failed", tone: "danger" },
  stopped: { label: "Stopped", tone: "neutral" },
  interrupted: { label: "Interrupted", tone: "warning" },
};

/** A run that went through its flow without answering is no success. */
export function RunBadge({ status, unanswered }: { status: Run["status"]; unanswered?: Run["unanswered"] }) {
  if (status === "completed" && unanswered) return <Badge tone="warning">{CAUSES[unanswered]}</Badge>;
  return <Badge tone={RUN_STATUSES[status].tone}>{RUN_STATUSES[status].label}</Badge>;
}

export function FailedCalls({ count }: { count: number }) {
  return count > 0 && <Badge tone="danger">{count === 1 ? "A call" : `${count} calls`} failed</Badge>;
}

export function tokens({ input_tokens, output_tokens }: { input_tokens: number; output_tokens: number }): string {
  if (input_tokens + output_tokens === 0) return "";
  return `${input_tokens.toLocaleString()} tokens in, ${output_tokens.toLocaleString()} out`;
}

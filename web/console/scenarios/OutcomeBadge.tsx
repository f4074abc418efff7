import { Check, X } from "lucide-react";
import { Badge } from "../ui/Badge";
import type { Outcome } from "./queries";

export function OutcomeBadge({ outcome: { passed, passes, attempts } }: { outcome: Outcome }) {
  const once = passed ? "Passed" : "Failed";
  return (
    <Badge tone={passed ? "success" : passes > 0 ? "warning" : "danger"} icon={passed ? Check : X}>
      {attempts === 1 ? once : `Passed ${passes} of ${attempts}`}
    </Badge>
  );
}

export function count(number: number, thing: string): string {
  return `${number.toLocaleString()} ${thing}${number === 1 ? "" : "s"}`;
}

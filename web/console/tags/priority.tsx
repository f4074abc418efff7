import { ChevronDown, ChevronsUp, ChevronUp, Equal, type LucideIcon } from "lucide-react";
import type { Priority } from "../api/types";
import { Badge, type Tone } from "../ui/Badge";
import { Picker } from "../ui/Picker";

export const PRIORITIES: Record<Priority, { label: string; icon: LucideIcon; tone: Tone }> = {
  urgent: { label: "Urgent", icon: ChevronsUp, tone: "danger" },
  high: { label: "High", icon: ChevronUp, tone: "warning" },
  normal: { label: "Normal", icon: Equal, tone: "neutral" },
  low: { label: "Low", icon: ChevronDown, tone: "neutral" },
};

/** Each with its label, the highest first. */
export const PRIORITY_OPTIONS = Object.entries(PRIORITIES).map(([value, { label }]): [Priority, string] => [
  value as Priority,
  label,
]);

export function PriorityBadge({ priority }: { priority: Priority }) {
  const { label, icon, tone } = PRIORITIES[priority];
  return (
    <Badge tone={tone} icon={icon}>
      {label}
      <span className="visually-hidden"> priority</span>
    </Badge>
  );
}

interface PriorityPickerProps {
  current?: Priority;
  onPick: (priority: Priority) => void;
  onClose: () => void;
}

export function PriorityPicker({ current, onPick, onClose }: PriorityPickerProps) {
  const choices = PRIORITY_OPTIONS.map(([priority, label]) => ({
    group: "Priority",
    label,
    icon: PRIORITIES[priority].icon,
    detail: priority === current ? "Set now" : undefined,
    run: () => onPick(priority),
  }));
  return <Picker label="Priority" placeholder="Set the priority to…" choices={choices} onClose={onClose} />;
}

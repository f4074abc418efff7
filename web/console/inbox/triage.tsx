import { useQueries } from "@tanstack/react-query";
import { AlarmClock, CalendarClock, UserRound, UserRoundX } from "lucide-react";
import type { Conversation } from "../api/types";
import type { Send } from "../sending/acts";
import { useSession } from "../session/session";
import { Dialog } from "../ui/Dialog";
import { Form, TextField, text } from "../ui/Form";
import { type Choice, Picker } from "../ui/Picker";
import { formatTime } from "../ui/time";
import { siteMembersQuery } from "./queries";

const HOUR_MS = 3_600_000;
const MORNING_HOUR = 9;

interface TriageProps {
  send: Send;
  onClose: () => void;
}

interface AssignProps {
  conversations: Conversation[];
  onAssign: (member: string | null) => void;
  onClose: () => void;
}

/** Offers the members who have the sites of all these conversations. */
export function AssignPicker({ conversations, onAssign, onClose }: AssignProps) {
  const self = useSession().member;
  const teams = useQueries({ queries: [...new Set(conversations.map(({ site }) => site))].map(siteMembersQuery) });
  const isPending = teams.some(({ isPending }) => isPending);
  const group = "Assign to";
  const choices: Choice[] = (teams[0]?.data ?? [])
    .filter(({ id }) => teams.every(({ data }) => data?.some((member) => member.id === id)))
    .sort((a, b) => Number(b.id === self.id) - Number(a.id === self.id) || a.name.localeCompare(b.name))
    .map(({ id, name, email }) => ({
      id,
      group,
      icon: UserRound,
      label: id === self.id ? `${name} (you)` : name,
      detail: conversations.every(({ assignee }) => assignee?.id === id) ? "Assigned now" : email,
      run: () => onAssign(id),
    }));
  if (conversations.some(({ assignee }) => assignee) && !isPending) {
    choices.push({ group, icon: UserRoundX, label: "Nobody", run: () => onAssign(null) });
  }
  const empty = teams.find(({ error }) => error)?.error?.message ?? (isPending ? "Loading…" : undefined);
  return <Picker label="Assign" placeholder="Assign to…" choices={choices} empty={empty} onClose={onClose} />;
}

function morningAfter(days: number): Date {
  const date = new Date();
  date.setDate(date.getDate() + days);
  date.setHours(MORNING_HOUR, 0, 0, 0);
  return date;
}

export function SnoozePicker({ send, onClose, onCustom }: TriageProps & { onCustom: () => void }) {
  const group = "Snooze until";
  const times = {
    "In an hour": new Date(Date.now() + HOUR_MS),
    "In three hours": new Date(Date.now() + 3 * HOUR_MS),
    Tomorrow: morningAfter(1),
    "Next Monday": morningAfter((8 - new Date().getDay()) % 7 || 7),
  };
  const choices: Choice[] = [
    ...Object.entries(times).map(([label, until]) => ({
      group,
      label,
      icon: AlarmClock,
      detail: formatTime(until, "plan"),
      run: () => send({ kind: "snooze", until: until.toJSON() }),
    })),
    { group, label: "Another time…", icon: CalendarClock, run: onCustom },
  ];
  return <Picker label="Snooze" placeholder="Snooze until…" choices={choices} onClose={onClose} />;
}

export function SnoozeDialog({ send, onClose }: TriageProps) {
  async function snooze(form: FormData) {
    const until = new Date(text(form, "until"));
    if (!(until > new Date())) throw new Error("Choose a time in the future.");
    send({ kind: "snooze", until: until.toJSON() });
    onClose();
  }
  return (
    <Dialog title="Snooze" onClose={onClose}>
      <Form action={snooze} submit="Snooze" onCancel={onClose}>
        <TextField
          label="Until"
          name="until"
          type="datetime-local"
          hint="It opens sooner if the visitor writes."
          required
        />
      </Form>
    </Dialog>
  );
}

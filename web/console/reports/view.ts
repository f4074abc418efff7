// What the page shows lives in its address, so that it can be linked to, and Back from a conversation returns to its list.

import { useSearchParams } from "wouter";
import type { Listing, Selection } from "./queries";

const DAY_MS = 24 * 60 * 60 * 1000;
const LIST = "list.";

const addDays = (day: string, days: number) => new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
const firstOfMonth = (day: string) => `${day.slice(0, 8)}01`;
const lastDays = (days: number) => (today: string) => ({ from: addDays(today, 1 - days), to: today });

export const PERIODS = {
  week: { label: "Last 7 days", days: lastDays(7) },
  month: { label: "Last 30 days", days: lastDays(30) },
  quarter: { label: "Last 90 days", days: lastDays(90) },
  year: { label: "Last 365 days", days: lastDays(365) },
  this_month: { label: "This month", days: (today: string) => ({ from: firstOfMonth(today), to: today }) },
  last_month: {
    label: "Last month",
    days: (today: string) => {
      const to = addDays(firstOfMonth(today), -1);
      return { from: firstOfMonth(to), to };
    },
  },
};

type Changes = Partial<Record<"period" | keyof Selection, string>>;

export function useView() {
  const [params, setParams] = useSearchParams();
  const get = (name: string) => params.get(name) || undefined;
  const timeZone = get("time_zone") ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const period = (Object.keys(PERIODS) as (keyof typeof PERIODS)[]).find((name) => name === get("period")) ?? "week";
  const isCustom = params.has("from") || params.has("to");
  const selection: Selection = {
    ...(isCustom ? { from: get("from"), to: get("to") } : PERIODS[period].days(todayIn(timeZone))),
    time_zone: timeZone,
    member: get("member"),
    tag: get("tag"),
    // The server names a value that is no channel, or no priority.
    priority: get("priority") as Selection["priority"],
    channel: get("channel") as Selection["channel"],
  };
  const own = [...params].filter(([name]) => !name.startsWith(LIST));
  const listed = [...params].filter(([name]) => name.startsWith(LIST));
  const listing = Object.fromEntries(listed.map(([name, value]) => [name.slice(LIST.length), value]));
  return {
    period: isCustom ? "custom" : period,
    selection,
    timeZone,
    change(changes: Changes) {
      const next = Object.entries({ ...Object.fromEntries(own), ...changes });
      setParams(new URLSearchParams(next.filter((entry): entry is [string, string] => !!entry[1])), { replace: true });
    },
    /** The list of conversations that is open. Its numbers and flags are text, as the server takes them. */
    listing: listing.figure ? (listing as unknown as Listing) : undefined,
    list(next?: Listing) {
      const given = Object.entries(next ?? {}).filter(([, value]) => value !== undefined);
      const added = given.map(([name, value]) => [LIST + name, String(value)]);
      setParams(new URLSearchParams([...own, ...added]), { replace: true });
    },
  };
}

export type View = ReturnType<typeof useView>;

function todayIn(timeZone: string): string {
  try {
    const format = new Intl.DateTimeFormat("en", { timeZone, year: "numeric", month: "2-digit", day: "2-digit" });
    const parts = Object.fromEntries(format.formatToParts().map(({ type, value }) => [type, value]));
    return `${parts.year}-${parts.month}-${parts.day}`;
  } catch {
    // The server says what is wrong with the zone.
    return todayIn("UTC");
  }
}

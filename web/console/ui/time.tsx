import { useEffect, useState } from "react";

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const minute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const plan = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  day: "numeric",
  month: "short",
  hour: "numeric",
  minute: "2-digit",
});
const FORMATS = { clock, day, minute, moment, plan };

export function formatTime(at: string | Date, format: keyof typeof FORMATS): string {
  return FORMATS[format].format(new Date(at));
}

export function Time({ at, format }: { at: string; format: keyof typeof FORMATS }) {
  return (
    <time dateTime={at} title={formatTime(at, "moment")}>
      {formatTime(at, format)}
    </time>
  );
}

/** How long ago, as briefly as `5m`. It keeps itself up to date. */
export function Age({ at }: { at: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 20_000);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={at} title={formatTime(at, "moment")}>
      {formatAge(Math.floor((now - Date.parse(at)) / 60_000))}
    </time>
  );
}

function formatAge(minutes: number): string {
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)}h`;
  return `${Math.floor(minutes / (24 * 60))}d`;
}

export function dayLabel(at: string): string {
  const label = day.format(new Date(at));
  return label === day.format(new Date()) ? "Today" : label;
}

export function formatDuration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

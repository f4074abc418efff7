import "./hours.css";
import { queryOptions, useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { api, body } from "../api/client";
import type { Hours, Site, Weekday } from "../api/types";
import { EditForm } from "../editing/EditForm";
import type { Fields } from "../editing/fields";
import { editable } from "../editing/save";
import { partOf } from "../editing/source";
import { Button } from "../ui/Button";
import { CheckField, SelectField } from "../ui/Form";
import { Loaded, Notice } from "../ui/states";
import { formatTime, Time } from "../ui/time";
import { Section } from "./parts";

const DAYS: Weekday[] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const OFFICE_DAY = { from: "09:00", to: "17:00" };
const OFFICE_WEEK: Hours = {
  time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  periods: DAYS.slice(0, 5).map((day) => ({ day, ...OFFICE_DAY })),
};

function hoursQuery(key: string) {
  return queryOptions({
    queryKey: ["hours", key],
    queryFn: () => body(api.GET("/sites/{key}/hours", { params: { path: { key } } })),
  });
}

type Span = typeof OFFICE_DAY;
type HoursValues = { limited: boolean; time_zone: string } & Record<Weekday, Span[]>;

const LABELS: Record<string, string> = { limited: "Keep to set hours", time_zone: "Time zone" };
const labelOf = (field: string) => LABELS[field] ?? field.charAt(0).toUpperCase() + field.slice(1);

/** Each day is a field, so that two admins can change different days. */
function hoursOf(key: string) {
  return editable<{ hours: Hours | null }, HoursValues>({
    draft: `${key}.hours`,
    source: partOf(
      hoursQuery(key),
      ({ hours }) => ({ hours }),
      (data, saved) => ({ ...data, ...saved }),
    ),
    read({ hours }) {
      const { time_zone, periods } = hours ?? OFFICE_WEEK;
      const spans = (day: Weekday) => periods.filter((one) => one.day === day).map(({ from, to }) => ({ from, to }));
      const days = Object.fromEntries(DAYS.map((day) => [day, spans(day)])) as Record<Weekday, Span[]>;
      return { limited: hours !== null, time_zone, ...days };
    },
    write({ limited, time_zone, ...days }) {
      const periods = DAYS.flatMap((day) => days[day].map((span) => ({ day, ...span })));
      if (limited && periods.length === 0) throw new Error("Give hours to at least one day.");
      return { hours: limited ? { time_zone, periods } : null };
    },
    labels: labelOf,
    show: (_, value) =>
      Array.isArray(value) ? value.map(({ from, to }) => `${from} – ${to}`).join(", ") || "Closed" : undefined,
    send: (request) => body(api.POST("/sites/{key}/hours/edits", { params: { path: { key } }, ...request })),
  });
}

export function SiteHours({ site }: { site: Site }) {
  const query = useQuery(hoursQuery(site.key));
  return (
    <Section
      title="Hours"
      lead="The team is available within these hours, while a member who is not away has the console open, or has chosen to count as available by phone."
    >
      <Loaded query={query}>
        {({ now }) => (
          <>
            <Notice>
              As of {formatTime(new Date(query.dataUpdatedAt), "clock")}, visitors are told that the team is{" "}
              {now.available && "online."}
              {!now.available && !now.back_at && "away: nobody is available."}
              {now.back_at && (
                <>
                  away until <Time at={now.back_at} format="plan" />, your time.
                </>
              )}
            </Notice>
            <EditForm editable={hoursOf(site.key)}>{(fields) => <Week {...fields} />}</EditForm>
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Week({ values, set, text, check }: Fields<HoursValues>) {
  const zones = new Set([...Intl.supportedValuesOf("timeZone"), "UTC", values.time_zone].sort());
  return (
    <>
      <CheckField {...check("limited")} hint="Otherwise the team is available whenever one of its members is." />
      {values.limited && (
        <>
          <SelectField {...text("time_zone")}>
            {[...zones].map((zone) => (
              <option key={zone} value={zone}>
                {zone.replaceAll("_", " ")}
              </option>
            ))}
          </SelectField>
          <div>
            {DAYS.map((day) => (
              <Day key={day} name={labelOf(day)} spans={values[day]} onChange={(spans) => set({ [day]: spans })} />
            ))}
          </div>
          <p className="hint">
            An end that is not after its start is on the next day. Midnight to midnight is all day.
          </p>
        </>
      )}
    </>
  );
}

function Day({ name, spans, onChange }: { name: string; spans: Span[]; onChange: (spans: Span[]) => void }) {
  return (
    <fieldset className="hours-day" aria-label={name}>
      <span className="field-label">{name}</span>
      <div className="hours-periods">
        {spans.length === 0 && <p className="muted">Closed</p>}
        {[...spans.entries()].map(([place, span]) => {
          const time = (end: keyof Span, label: string) => (
            <input
              className="input"
              type="time"
              aria-label={label}
              required
              value={span[end]}
              onChange={({ target }) => onChange(spans.with(place, { ...span, [end]: target.value }))}
            />
          );
          return (
            <div key={place}>
              {time("from", "From")} – {time("to", "To")}
              <Button look="quiet" icon={X} aria-label="Remove" onClick={() => onChange(spans.toSpliced(place, 1))} />
            </div>
          );
        })}
      </div>
      <Button look="quiet" icon={Plus} aria-label="Add hours" onClick={() => onChange([...spans, OFFICE_DAY])} />
    </fieldset>
  );
}

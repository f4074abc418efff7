import "./hours.css";
import { queryOptions, useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { Hours, Period, Site, Weekday } from "../api/types";
import { Button } from "../ui/Button";
import { CheckField, Form, SelectField } from "../ui/Form";
import { Loaded, Notice } from "../ui/states";
import { Time } from "../ui/time";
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

export function SiteHours({ site }: { site: Site }) {
  return (
    <Section
      title="Hours"
      lead="The team is available within these hours, while one of its members has the console open and is not away."
    >
      <Loaded query={useQuery(hoursQuery(site.key))}>
        {({ hours, now }) => (
          <>
            <Notice>
              {now.available && "Visitors are now told that the team is online."}
              {!now.available && !now.back_at && "Visitors are now told that the team is away: nobody is available."}
              {now.back_at && (
                <>
                  Visitors are now told that the team is away until <Time at={now.back_at} format="plan" />, your time.
                </>
              )}
            </Notice>
            <HoursForm siteKey={site.key} saved={hours} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function HoursForm({ siteKey: key, saved }: { siteKey: string; saved: Hours | null }) {
  const [limited, setLimited] = useState(saved !== null);
  const [hours, setHours] = useState(saved ?? OFFICE_WEEK);
  const zones = new Set([...Intl.supportedValuesOf("timeZone"), "UTC", hours.time_zone].sort());

  async function save() {
    if (limited && hours.periods.length === 0) throw new Error("Give hours to at least one day.");
    const request = { params: { path: { key } }, body: { hours: limited ? hours : null } };
    cache.setQueryData(hoursQuery(key).queryKey, await body(api.PUT("/sites/{key}/hours", request)));
  }

  return (
    <Form action={save} submit="Save" done="Saved.">
      <CheckField
        label="Keep to set hours"
        hint="Otherwise the team is available whenever one of its members is."
        checked={limited}
        onChange={({ target }) => setLimited(target.checked)}
      />
      {limited && (
        <>
          <SelectField
            label="Time zone"
            value={hours.time_zone}
            onChange={({ target }) => setHours({ ...hours, time_zone: target.value })}
          >
            {[...zones].map((zone) => (
              <option key={zone} value={zone}>
                {zone.replaceAll("_", " ")}
              </option>
            ))}
          </SelectField>
          <div>
            {DAYS.map((day) => (
              <Day key={day} day={day} all={hours.periods} onChange={(periods) => setHours({ ...hours, periods })} />
            ))}
          </div>
          <p className="hint">
            An end that is not after its start is on the next day. Midnight to midnight is all day.
          </p>
        </>
      )}
    </Form>
  );
}

function Day({ day, all, onChange }: { day: Weekday; all: Period[]; onChange: (periods: Period[]) => void }) {
  const name = day.charAt(0).toUpperCase() + day.slice(1);
  const places = [...all.entries()].filter(([, period]) => period.day === day);
  return (
    <fieldset className="hours-day" aria-label={name}>
      <span className="field-label">{name}</span>
      <div className="hours-periods">
        {places.length === 0 && <p className="muted">Closed</p>}
        {places.map(([place, period]) => {
          const time = (end: "from" | "to", label: string) => (
            <input
              className="input"
              type="time"
              aria-label={label}
              required
              value={period[end]}
              onChange={({ target }) => onChange(all.with(place, { ...period, [end]: target.value }))}
            />
          );
          return (
            <div key={place}>
              {time("from", "From")} – {time("to", "To")}
              <Button look="quiet" icon={X} aria-label="Remove" onClick={() => onChange(all.toSpliced(place, 1))} />
            </div>
          );
        })}
      </div>
      <Button
        look="quiet"
        icon={Plus}
        aria-label="Add hours"
        onClick={() => onChange([...all, { day, ...OFFICE_DAY }])}
      />
    </fieldset>
  );
}

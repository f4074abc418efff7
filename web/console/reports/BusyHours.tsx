import { type KeyboardEvent, use, useState } from "react";
import { ListContext, Panel } from "./parts";
import type { Report } from "./queries";
import { counted, formatHour, WEEKDAYS } from "./words";

const HOURS = Array.from({ length: 24 }, (_, hour) => hour);
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -24, ArrowDown: 24 };

export function BusyHours({ report }: { report: Report }) {
  const list = use(ListContext);
  const counts = report.hours.flat();
  const most = Math.max(...counts);
  const name = (place: number) => `${WEEKDAYS[Math.floor(place / 24)]} ${formatHour(place % 24)}`;
  // Tab stops at one of the 168 hours, and the arrows reach the others.
  const [focused, setFocused] = useState<number>();
  const stop = focused ?? counts.indexOf(most);

  function move(event: KeyboardEvent<HTMLButtonElement>) {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    event.currentTarget.closest(".report-hours")?.querySelectorAll("button")[stop + step]?.focus();
  }

  const note = `How many conversations began in each hour, by the clock in ${report.time_zone.replaceAll("_", " ")}. A stronger colour means more.`;
  return (
    <Panel title="Busy hours" figures={["conversations"]} note={note}>
      <div className="report-hours">
        {WEEKDAYS.map((day, weekday) => (
          <div key={day}>
            <span aria-hidden>{day.slice(0, 3)}</span>
            {HOURS.map((hour) => {
              const place = 24 * weekday + hour;
              const count = counts[place] ?? 0;
              const label = `${name(place)}: ${counted(count, "conversation")}`;
              const strength = count && 15 + (85 * count) / most;
              return (
                <button
                  key={hour}
                  type="button"
                  className="report-cell"
                  aria-label={label}
                  title={label}
                  tabIndex={place === stop ? 0 : -1}
                  style={{ background: `color-mix(in srgb, var(--report-main) ${strength}%, var(--fill))` }}
                  onFocus={() => setFocused(place)}
                  onKeyDown={move}
                  onClick={() => list({ figure: "conversations", weekday, hour })}
                />
              );
            })}
          </div>
        ))}
        <div aria-hidden>
          <span />
          {[0, 6, 12, 18].map((hour) => (
            <span key={hour} className="report-hour">
              {formatHour(hour)}
            </span>
          ))}
        </div>
      </div>
      {most > 0 && (
        <p className="report-legend">
          Busiest: {name(counts.indexOf(most))}, with {counted(most, "conversation")}.
        </p>
      )}
    </Panel>
  );
}

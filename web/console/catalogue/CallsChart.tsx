import "./chart.css";
import type { FunctionReport } from "../api/types";

type Days = FunctionReport["usage"]["days"];
export type Outcomes = Days[number]["outcomes"];

const OUTCOMES: Record<keyof Outcomes, string> = {
  ok: "Succeeded",
  error: "Ran and failed",
  timeout: "Timed out",
  interrupted: "Interrupted",
  refused: "Did not run",
};
const STATUSES = Object.keys(OUTCOMES) as (keyof Outcomes)[];

const dayName = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);

function describe(outcomes: Outcomes): string {
  const parts = STATUSES.filter((status) => outcomes[status] > 0).map(
    (status) => `${outcomes[status].toLocaleString()} ${OUTCOMES[status].toLowerCase()}`,
  );
  return parts.join(", ") || "no calls";
}

/** The first of 2, 4, 6, 8, 10, 20, 40 and so on that holds `most`, so that the middle line is a whole number too. */
function scaleFor(most: number): number {
  const step = 2 * 10 ** Math.floor(Math.log10(Math.max(most - 1, 1)));
  return Math.max(Math.ceil(most / step), 1) * step;
}

/** Calls on each day, by outcome. */
export function CallsChart({ days }: { days: Days }) {
  const top = scaleFor(Math.max(...days.map(({ outcomes }) => sum(Object.values(outcomes)))));
  return (
    <figure className="chart">
      <div className="chart-scale" aria-hidden>
        {[top, top / 2, 0].map((count) => (
          <span key={count}>{count.toLocaleString()}</span>
        ))}
      </div>
      <ol className="chart-days" aria-label="Calls on each day">
        {days.map(({ day, outcomes }) => {
          const name = dayName.format(new Date(day));
          const label = `${name}: ${describe(outcomes)}`;
          return (
            <li key={day} data-day={name}>
              <div role="img" aria-label={label} title={label}>
                {STATUSES.filter((status) => outcomes[status] > 0).map((status) => (
                  <span key={status} data-outcome={status} style={{ height: `${(100 * outcomes[status]) / top}%` }} />
                ))}
              </div>
            </li>
          );
        })}
      </ol>
      <figcaption>
        {STATUSES.map((status) => (
          <span key={status}>
            <span className="chart-key" data-outcome={status} /> {OUTCOMES[status]}{" "}
            <strong>{sum(days.map(({ outcomes }) => outcomes[status])).toLocaleString()}</strong>
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

/** One function's outcomes, in the width of a cell. */
export function OutcomesBar({ outcomes }: { outcomes: Outcomes }) {
  return (
    <span className="outcomes-bar" role="img" aria-label={describe(outcomes)} title={describe(outcomes)}>
      {STATUSES.filter((status) => outcomes[status] > 0).map((status) => (
        <span key={status} data-outcome={status} style={{ flexGrow: outcomes[status] }} />
      ))}
    </span>
  );
}

import { type ReactNode, use } from "react";
import { Bar, CartesianGrid, ComposedChart, Line, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import { Behind, ListContext } from "./parts";
import type { Day, Figure, Listing, Report, Totals } from "./queries";
import { daysOf, formatDays, formatShortDay, NOTHING } from "./words";

/** More bars than these would be hairlines, so a longer period has a bar for each week, or for several. */
const MOST_BARS = 100;

export interface Series {
  label: string;
  /** One of the colours in `reports.css`. */
  color: string;
  /** Bars stack. The period before is a dashed line. */
  as: "bar" | "line" | "before";
  value: (of: Day | Totals) => number | null;
  listing: Listing;
}

interface DayChartProps {
  report: Report;
  title: string;
  /** What a press on a day opens. */
  figure: Figure;
  series: Series[];
  format: (value: number) => string;
  formatTick?: (value: number) => string;
  /** The marks on the axis, given the highest value. */
  ticks?: (highest: number) => number[];
  empty: string;
  /** More for the legend. */
  children?: ReactNode;
}

export function DayChart({ report, title, figure, series, format, formatTick, ticks, empty, children }: DayChartProps) {
  const list = use(ListContext);
  const rows = rowsOf(report, series);
  const rowAt = (label: unknown) => rows.find(({ days }) => days.from === label);
  const text = (value: number | null | undefined) => (typeof value === "number" ? format(value) : NOTHING);
  const highest = Math.max(...rows.map(({ values }) => Math.max(...values.map((value) => value ?? 0))));
  const marks = ticks?.(highest);

  function open(row: Row | undefined) {
    if (row) list({ figure, ...row.days });
  }

  function tooltip(row: Row | undefined) {
    return (
      row && (
        <div className="menu report-tooltip" role="status">
          <strong>{formatDays(row.days)}</strong>
          {series.map(({ label, color, as }, place) => (
            <p key={label}>
              <Swatch color={color} as={as} />
              {as === "before" && row.before.from ? formatDays(row.before) : label} <b>{text(row.values[place])}</b>
            </p>
          ))}
        </div>
      )
    );
  }

  return (
    <>
      {highest > 0 ? (
        <ResponsiveContainer className="report-chart" height={220}>
          <ComposedChart
            data={rows}
            aria-label={`${title} over time`}
            margin={{ top: 8, right: 8, bottom: 0, left: 0 }}
            // A press reports the day that was last pointed at, which a throttled move would leave a frame behind.
            throttledEvents={UNTHROTTLED}
            onClick={({ activeLabel }) => open(rowAt(activeLabel))}
          >
            <CartesianGrid vertical={false} stroke="var(--line)" />
            <XAxis dataKey="days.from" tickFormatter={formatShortDay} minTickGap={24} {...AXIS} />
            <YAxis
              tickFormatter={(value: number) => (formatTick ?? format)(value)}
              width={52}
              allowDecimals={figure === "spending"}
              ticks={marks}
              domain={[0, marks?.at(-1) ?? "auto"]}
              {...AXIS}
            />
            <Tooltip content={({ label }) => tooltip(rowAt(label))} filterNull={false} isAnimationActive={false} />
            {series.map(({ label, color, as }, place) => {
              const paint = `var(--report-${color})`;
              const dataKey = (row: Row) => row.values[place];
              const common = { dataKey, name: label, isAnimationActive: false };
              if (as !== "bar") {
                const dot = as === "line" && rows.length <= MOST_BARS && { r: 2, fill: paint };
                const dashes = as === "before" ? "4 4" : undefined;
                return (
                  <Line key={label} {...common} stroke={paint} strokeWidth={1.5} strokeDasharray={dashes} dot={dot} />
                );
              }
              return <Bar key={label} {...common} stackId="day" fill={paint} maxBarSize={56} />;
            })}
          </ComposedChart>
        </ResponsiveContainer>
      ) : (
        <p className="report-none">{empty}</p>
      )}
      <div className="report-legend">
        {series.map(({ label, color, as, value, listing }) => (
          <Behind key={label} {...listing} {...(as === "before" && daysOf(report.previous))}>
            <Swatch color={color} as={as} />
            {label} <b>{text(value((as === "before" ? report.previous : report).totals))}</b>
          </Behind>
        ))}
        {children}
      </div>
    </>
  );
}

type Row = ReturnType<typeof rowsOf>[number];

function rowsOf({ days, previous }: Report, series: Series[]) {
  // Medians do not add up, so lines stay by the day.
  const isSummed = days.length > MOST_BARS && series.every(({ as }) => as !== "line");
  const size = isSummed ? 7 * Math.ceil(days.length / 7 / MOST_BARS) : 1;
  return Array.from({ length: Math.ceil(days.length / size) }, (_, index) => {
    // From the end, so that the latest week is a whole one.
    const end = days.length - index * size;
    const stretch = (all: Day[]) => ({ days: all.slice(Math.max(0, end - size), end) });
    const [now, before] = [stretch(days), stretch(previous.days)];
    const values = series.map(({ as, value }) => {
      const known = (as === "before" ? before : now).days.map(value).filter((one) => one !== null);
      return known.length > 0 ? known.reduce((sum, one) => sum + one) : null;
    });
    return { days: daysOf(now), before: daysOf(before), values };
  }).reverse();
}

const UNTHROTTLED: [] = [];
const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--text-muted)", fontSize: 11 } };

function Swatch({ color, as }: Pick<Series, "color" | "as">) {
  return <span className="report-swatch" data-as={as} style={{ color: `var(--report-${color})` }} />;
}

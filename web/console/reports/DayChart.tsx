import { type ReactNode, use } from "react";
import { Area, Bar, CartesianGrid, ComposedChart, Line, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import { Behind, ListContext } from "./parts";
import type { Day, Figure, Listing, Report, Totals } from "./queries";
import { daysOf, formatDay, formatShortDay, NOTHING } from "./words";

/** More bars than these would be hairlines, and slow to draw. */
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
  const valueOn = (index: number, { as, value }: Series) => {
    const day = (as === "before" ? report.previous : report).days[index];
    return day ? value(day) : null;
  };
  const rows = report.days.map(({ date }, index) => ({ date, values: series.map((one) => valueOn(index, one)) }));
  const text = (value: number | null | undefined) => (typeof value === "number" ? format(value) : NOTHING);
  const highest = Math.max(...rows.map(({ values }) => Math.max(...values.map((value) => value ?? 0))));
  const marks = ticks?.(highest);

  function tooltip(date: unknown) {
    const index = rows.findIndex((row) => row.date === date);
    const [row, before] = [rows[index], report.previous.days[index]];
    return (
      row && (
        <div className="menu report-tooltip" role="status">
          <strong>{formatDay(row.date)}</strong>
          {series.map(({ label, color, as }, place) => (
            <p key={label}>
              <Swatch color={color} as={as} />
              {as === "before" && before ? formatDay(before.date) : label} <b>{text(row.values[place])}</b>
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
            aria-label={`${title} by day`}
            margin={{ top: 8, right: 8, bottom: 0, left: 0 }}
            onClick={({ activeLabel: day }) => typeof day === "string" && list({ figure, from: day, to: day })}
          >
            <CartesianGrid vertical={false} stroke="var(--line)" />
            <XAxis dataKey="date" tickFormatter={formatShortDay} minTickGap={24} {...AXIS} />
            <YAxis
              tickFormatter={(value: number) => (formatTick ?? format)(value)}
              width={52}
              allowDecimals={figure === "spending"}
              ticks={marks}
              domain={[0, marks?.at(-1) ?? "auto"]}
              {...AXIS}
            />
            <Tooltip content={({ label }) => tooltip(label)} filterNull={false} isAnimationActive={false} />
            {series.map(({ label, color, as }, place) => {
              const paint = `var(--report-${color})`;
              const dataKey = (row: (typeof rows)[number]) => row.values[place];
              const common = { dataKey, name: label, isAnimationActive: false };
              if (as !== "bar") {
                const dot = as === "line" && rows.length <= MOST_BARS && { r: 2, fill: paint };
                const dashes = as === "before" ? "4 4" : undefined;
                return (
                  <Line key={label} {...common} stroke={paint} strokeWidth={1.5} strokeDasharray={dashes} dot={dot} />
                );
              }
              return rows.length > MOST_BARS ? (
                <Area key={label} {...common} stackId="day" type="step" fill={paint} fillOpacity={1} stroke="none" />
              ) : (
                <Bar key={label} {...common} stackId="day" fill={paint} maxBarSize={56} />
              );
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

const AXIS = { tickLine: false, axisLine: false, tick: { fill: "var(--text-muted)", fontSize: 11 } };

function Swatch({ color, as }: Pick<Series, "color" | "as">) {
  return <span className="report-swatch" data-as={as} style={{ color: `var(--report-${color})` }} />;
}

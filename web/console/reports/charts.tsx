import { Link } from "wouter";
import { money } from "../ui/money";
import { Notice } from "../ui/states";
import { DayChart, type Series } from "./DayChart";
import { Behind, NumberTable, Panel } from "./parts";
import type { Listing, Report } from "./queries";
import {
  costOf,
  counted,
  FIGURES,
  formatCompact,
  formatCount,
  formatSeconds,
  formatShare,
  PURPOSES,
  shareHelped,
  tokensIn,
  votesIn,
} from "./words";

const OUTCOMES = [
  ["ai_confirmed", "good"],
  ["ai_assumed", "fair"],
  ["ai_unhelpful", "bad"],
  ["handed_off", "warm"],
  ["team_only", "main"],
  ["flow_only", "light"],
  ["ongoing", "grey"],
] as const;

function before(listing: Listing, value: Series["value"], label = "Before"): Series {
  return { label, color: "before", as: "before", value, listing };
}

export function Volume({ report }: { report: Report }) {
  const outcomes = OUTCOMES.filter(([figure]) => report.totals[figure] > 0);
  const bars = outcomes.map(
    ([figure, color]): Series => ({
      label: FIGURES[figure].label,
      color,
      as: "bar",
      value: (of) => of[figure],
      listing: { figure },
    }),
  );
  const title = "Conversations, and what became of them";
  return (
    <Panel title={title} figures={["conversations", ...outcomes.map(([figure]) => figure)]} wide>
      <DayChart
        report={report}
        title="Conversations"
        figure="conversations"
        series={[...bars, before({ figure: "conversations" }, (of) => of.conversations)]}
        format={formatCount}
        empty="No conversation began in this period."
      />
    </Panel>
  );
}

const ROUND_SECONDS = [1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400];

function timeTicks(highest: number): number[] {
  const step = ROUND_SECONDS.find((step) => 4 * step >= highest) ?? Math.ceil(highest / 4 / 86_400) * 86_400;
  return Array.from({ length: Math.ceil(highest / step) + 1 }, (_, index) => index * step);
}

export function Times({ report, figure }: { report: Report; figure: "first_reply" | "resolution" }) {
  const [spread, listing, title] = [`${figure}_s` as const, { figure }, FIGURES[figure].label];
  const isReply = figure === "first_reply";
  return (
    <Panel title={title} figures={isReply ? [figure, "unreplied"] : [figure]}>
      <DayChart
        report={report}
        title={title}
        figure={figure}
        series={[
          { label: "Median", color: "main", as: "line", value: (of) => of[spread].median, listing },
          { label: "9 in 10", color: "light", as: "line", value: (of) => of[spread].p90, listing },
          before(listing, (of) => of[spread].median, "Median before"),
        ]}
        format={formatSeconds}
        ticks={timeTicks}
        empty={isReply ? "No person replied to a waiting visitor." : "None of these conversations is resolved."}
      >
        {isReply && report.totals.unreplied > 0 && (
          <Behind figure="unreplied">
            {FIGURES.unreplied.label} <b>{formatCount(report.totals.unreplied)}</b>
          </Behind>
        )}
      </DayChart>
    </Panel>
  );
}

export function Ratings({ report }: { report: Report }) {
  const votes = (label: string, color: string, helped: boolean): Series => ({
    label,
    color,
    as: "bar",
    value: ({ ratings }) => (helped ? ratings.helped : ratings.not_helped),
    listing: { figure: "ratings", helped },
  });
  return (
    <Panel title="Ratings" figures={["ratings", "ai_ratings", "team_ratings"]}>
      <DayChart
        report={report}
        title="Ratings"
        figure="ratings"
        series={[
          votes("Helped", "good", true),
          votes("Did not help", "bad", false),
          before({ figure: "ratings" }, ({ ratings }) => votesIn(ratings)),
        ]}
        format={formatCount}
        empty="No visitor gave a rating in this period."
      >
        <Behind figure="ai_ratings">
          The AI helped <b>{formatShare(shareHelped(report.totals.ratings.ai))}</b>
        </Behind>
        <Behind figure="team_ratings">
          The team helped <b>{formatShare(shareHelped(report.totals.ratings.team))}</b>
        </Behind>
      </DayChart>
    </Panel>
  );
}

export function Spending({ report }: { report: Report }) {
  const { totals, previous, spending } = report;
  if (totals.model_requests + previous.totals.model_requests === 0) return null;
  const listing = { figure: "spending" } as const;
  // A chart of a cost that is partly unknown would show too little.
  const isPriced = totals.cost !== null;
  const series: Series[] = isPriced
    ? [
        { label: "Cost", color: "main", as: "bar", value: (of) => of.cost, listing },
        ...(previous.totals.cost === null ? [] : [before(listing, (of) => of.cost)]),
      ]
    : [
        { label: "Tokens in", color: "light", as: "bar", value: (of) => of.tokens.input, listing },
        { label: "Tokens out", color: "main", as: "bar", value: (of) => of.tokens.output, listing },
        before(listing, tokensIn),
      ];
  const cell = (row: (typeof spending)[number], text: string) => (
    <Behind figure="spending" purpose={row.purpose} model={row.model ?? ""}>
      {text}
    </Behind>
  );
  return (
    <Panel title="Tokens and cost" figures={["spending"]} wide>
      {totals.unpriced_requests > 0 && (
        <Notice>
          The cost is unknown, because {counted(totals.unpriced_requests, "request")} had no price. Enter prices with
          each <Link href="/settings/models">model</Link>, and later requests will have one.
        </Notice>
      )}
      <DayChart
        report={report}
        title={isPriced ? "Cost" : "Tokens"}
        figure="spending"
        series={series}
        format={isPriced ? money : formatCount}
        formatTick={isPriced ? money : formatCompact}
        empty="Nothing was spent in this period."
      />
      {spending.length > 0 && (
        <NumberTable
          label="Spending"
          rows={spending}
          rowKey={({ purpose, model }) => `${purpose} ${model}`}
          columns={[
            ["For", ({ purpose, model }) => `${PURPOSES[purpose] ?? purpose}${model ? `, by ${model}` : ""}`],
            ["Requests", (row) => cell(row, formatCount(row.model_requests))],
            ["Tokens in", (row) => cell(row, formatCount(row.tokens.input))],
            ["Tokens out", (row) => cell(row, formatCount(row.tokens.output))],
            ["Cost", (row) => cell(row, costOf(row))],
          ]}
        />
      )}
    </Panel>
  );
}

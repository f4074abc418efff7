import { useState } from "react";
import { CHANNEL_NAMES } from "../channels/marks";
import { PRIORITIES } from "../tags/priority";
import { Button } from "../ui/Button";
import { Behind, type Column, NumberTable, Panel } from "./parts";
import type { Figure, Figures, Listing, Report, Selection } from "./queries";
import {
  CAUSES,
  costOf,
  daysOf,
  FIGURES,
  formatCount,
  formatDay,
  formatSeconds,
  formatShare,
  shareHelped,
  votesIn,
} from "./words";

const TEXTS = {
  conversations: (of) => formatCount(of.conversations),
  ai_confirmed: (of) => formatCount(of.ai_confirmed),
  ai_assumed: (of) => formatCount(of.ai_assumed),
  handed_off: (of) => formatCount(of.handed_off),
  resolved: (of) => formatCount(of.resolved),
  first_reply: (of) => formatSeconds(of.first_reply_s.median),
  resolution: (of) => formatSeconds(of.resolution_s.median),
  ratings: ({ ratings }) => `${formatShare(shareHelped(ratings))}${votesIn(ratings) ? ` of ${votesIn(ratings)}` : ""}`,
} satisfies Partial<Record<Figure, (of: Figures) => string>>;
type Shown = (keyof typeof TEXTS)[];

const OF_MEMBERS: Shown = ["conversations", "resolved", "first_reply", "resolution", "ratings"];
const OF_ALL: Shown = [
  "conversations",
  "ai_confirmed",
  "ai_assumed",
  "handed_off",
  "first_reply",
  "resolution",
  "ratings",
];

function columns<Row extends Figures>(figures: Shown, narrow: (row: Row) => Selection): Column<Row>[] {
  return figures.map((figure) => [
    figure === "ratings" ? "Rated helpful" : FIGURES[figure].label,
    (row) => (
      <Behind figure={figure} {...narrow(row)}>
        {TEXTS[figure](row)}
      </Behind>
    ),
  ]);
}

export function Members({ report: { members } }: { report: Report }) {
  if (members.length === 0) return null;
  type Row = Report["members"][number];
  const name = ({ member }: Row) => {
    const hasNamesake = members.some((other) => other.member.id !== member.id && other.member.name === member.name);
    return hasNamesake ? `${member.name} (${member.email})` : member.name;
  };
  const note =
    "A conversation counts for the member who replied first, and a rating for the one who replied last. Times are medians.";
  return (
    <Panel title="Members" figures={OF_MEMBERS} note={note} wide>
      <NumberTable
        label="Members"
        rows={members}
        rowKey={({ member }) => member.id}
        columns={[["Member", name], ...columns<Row>(OF_MEMBERS, ({ member }) => ({ member: member.id }))]}
      />
    </Panel>
  );
}

export function Channels({ report: { channels } }: { report: Report }) {
  if (channels.length < 2) return null;
  return (
    <Panel title="Channels" figures={OF_ALL} note="Times are medians." wide>
      <NumberTable
        label="Channels"
        rows={channels}
        rowKey={({ channel }) => channel}
        columns={[
          ["Channel", ({ channel }) => CHANNEL_NAMES[channel]],
          ...columns<Report["channels"][number]>(OF_ALL, ({ channel }) => ({ channel })),
        ]}
      />
    </Panel>
  );
}

export function Tags({ report: { tags } }: { report: Report }) {
  if (tags.length === 0) return null;
  return (
    <Panel
      title="Tags"
      figures={OF_ALL}
      note="A conversation counts for each tag that it has now. Times are medians."
      wide
    >
      <NumberTable
        label="Tags"
        rows={tags}
        rowKey={({ tag }) => tag}
        columns={[["Tag", ({ tag }) => tag], ...columns<Report["tags"][number]>(OF_ALL, ({ tag }) => ({ tag }))]}
      />
    </Panel>
  );
}

export function Priorities({ report: { priorities } }: { report: Report }) {
  if (priorities.length < 2) return null;
  return (
    <Panel title="Priorities" figures={OF_ALL} note="Times are medians." wide>
      <NumberTable
        label="Priorities"
        rows={priorities}
        rowKey={({ priority }) => priority}
        columns={[
          ["Priority", ({ priority }) => PRIORITIES[priority].label],
          ...columns<Report["priorities"][number]>(OF_ALL, ({ priority }) => ({ priority })),
        ]}
      />
    </Panel>
  );
}

export function Handoffs({ report: { handoffs, totals } }: { report: Report }) {
  return (
    <Panel title="Why it was handed off" figures={["handed_off"]} note="A conversation counts by its first handoff.">
      {handoffs.length === 0 && <p className="report-none">Nothing was handed off in this period.</p>}
      {handoffs.map(({ cause, conversations, reasons }) => (
        <div key={cause} className="report-cause">
          <Behind figure="handed_off" cause={cause}>
            <strong>{CAUSES[cause]}</strong> <b>{formatCount(conversations)}</b>
          </Behind>
          <div className="report-share" style={{ width: `${(100 * conversations) / totals.handed_off}%` }} />
          {reasons.slice(0, 3).map(({ text, conversations }) => (
            <Behind key={text} figure="handed_off" cause={cause} reason={text} className="muted">
              <span className="truncate">{text || "No reason was given."}</span> {formatCount(conversations)}
            </Behind>
          ))}
        </div>
      ))}
    </Panel>
  );
}

export function Functions({ report: { functions, totals, previous } }: { report: Report }) {
  type Row = Report["functions"][number];
  const column = (heading: string, field: Exclude<keyof Row, "name">, listing: Listing): Column<Row> => [
    heading,
    (row) => (
      <Behind {...listing} function={row.name}>
        {formatCount(row[field])}
      </Behind>
    ),
  ];
  return (
    <Panel title="Functions" figures={["calls", "failed_calls"]}>
      {functions.length === 0 ? (
        <p className="report-none">No function was called in this period.</p>
      ) : (
        <NumberTable
          label="Functions"
          rows={functions}
          rowKey={({ name }) => name}
          columns={[
            ["Function", ({ name }) => <code>{name}</code>],
            column("Calls", "calls", { figure: "calls" }),
            column("Failed", "failed", { figure: "failed_calls" }),
            column("AI", "by_ai", { figure: "calls", by: "ai" }),
            column("Flow", "by_flow", { figure: "calls", by: "flow" }),
            column("Team", "by_people", { figure: "calls", by: "people" }),
          ]}
        />
      )}
      <div className="report-legend">
        <Behind figure="calls">
          All calls <b>{formatCount(totals.calls)}</b>
        </Behind>
        <Behind figure="calls" {...daysOf(previous)}>
          Before <b>{formatCount(previous.totals.calls)}</b>
        </Behind>
      </div>
    </Panel>
  );
}

/** The charts' numbers, for those who cannot point at a chart. */
export function Days({ report: { days } }: { report: Report }) {
  const [isShown, setShown] = useState(false);
  const only = ({ date }: (typeof days)[number]) => ({ from: date, to: date });
  return (
    <Panel title="Day by day" figures={[...OF_ALL, "spending"]} note="Times are medians." wide>
      <div>
        <Button small aria-expanded={isShown} onClick={() => setShown(!isShown)}>
          {isShown ? "Hide the table" : "Show the table"}
        </Button>
      </div>
      {isShown && (
        <NumberTable
          label="Days"
          rows={days}
          rowKey={({ date }) => date}
          columns={[
            ["Day", ({ date }) => formatDay(date)],
            ...columns(OF_ALL, only),
            [
              "Cost",
              (day) => (
                <Behind figure="spending" {...only(day)}>
                  {costOf(day)}
                </Behind>
              ),
            ],
          ]}
        />
      )}
    </Panel>
  );
}

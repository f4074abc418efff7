import { ArrowDown, ArrowUp } from "lucide-react";
import { money } from "../ui/money";
import { Behind, HowCounted } from "./parts";
import type { Figure, Report, Totals } from "./queries";
import {
  costOf,
  counted,
  daysOf,
  FIGURES,
  formatCompact,
  formatCount,
  formatSeconds,
  formatShare,
  shareHelped,
  tokensIn,
  votesIn,
} from "./words";

interface Headline {
  figure: Figure;
  label?: string;
  value: (totals: Totals) => number | null;
  text: (totals: Totals) => string;
  detail: (totals: Totals) => string | false;
  /** What the detail opens, if not the same. */
  detailFigure?: Figure;
  /** Left out where neither way is plainly better. */
  better?: "up" | "down";
}

function share(figure: "ai_confirmed" | "ai_assumed" | "handed_off", better?: Headline["better"]): Headline {
  return {
    figure,
    better,
    value: (totals) => totals[figure],
    text: (totals) => formatCount(totals[figure]),
    detail: (totals) => totals.conversations > 0 && `${formatShare(totals[figure] / totals.conversations)} of all`,
  };
}

function time(figure: "first_reply" | "resolution"): Headline {
  const spread = `${figure}_s` as const;
  return {
    figure,
    better: "down",
    label: `${FIGURES[figure].label}, median`,
    value: (totals) => totals[spread].median,
    text: (totals) => formatSeconds(totals[spread].median),
    detail: (totals) => totals[spread].count > 0 && `9 in 10 within ${formatSeconds(totals[spread].p90)}`,
  };
}

const HEADLINES: Headline[] = [
  {
    figure: "conversations",
    value: ({ conversations }) => conversations,
    text: ({ conversations }) => formatCount(conversations),
    detail: ({ resolved }) => `${formatCount(resolved)} resolved`,
    detailFigure: "resolved",
  },
  time("first_reply"),
  time("resolution"),
  {
    figure: "ratings",
    label: "Rated helpful",
    value: ({ ratings }) => shareHelped(ratings),
    text: ({ ratings }) => formatShare(shareHelped(ratings)),
    detail: ({ ratings }) => counted(votesIn(ratings), "rating"),
  },
  share("ai_confirmed", "up"),
  share("ai_assumed"),
  share("handed_off"),
  {
    figure: "spending",
    label: "Cost of the AI",
    value: ({ cost }) => cost,
    text: costOf,
    detail: (totals) =>
      totals.cost === null && totals.known_cost !== null
        ? `At least ${money(totals.known_cost)}`
        : `${formatCompact(tokensIn(totals))} tokens`,
  },
];

export function Headlines({ report: { totals, previous } }: { report: Report }) {
  return (
    <ul className="report-headlines" aria-label="Totals">
      {HEADLINES.map(({ figure, label = FIGURES[figure].label, value, text, detail, detailFigure, better }) => (
        <li key={figure} aria-label={label}>
          <header>
            <h2>{label}</h2>
            <HowCounted title={label} figures={[figure]} />
          </header>
          <Behind figure={figure} className="report-headline">
            {text(totals)}
          </Behind>
          <div className="report-aside">
            {detail(totals) && <Behind figure={detailFigure ?? figure}>{detail(totals)}</Behind>}
          </div>
          <div className="report-aside">
            {figure !== "ratings" && <Change now={value(totals)} before={value(previous.totals)} better={better} />}
            <Behind figure={figure} {...daysOf(previous)}>
              Before: {text(previous.totals)}
            </Behind>
          </div>
        </li>
      ))}
    </ul>
  );
}

function Change({ now, before, better }: { now: number | null; before: number | null; better: Headline["better"] }) {
  if (now === null || !before || Math.abs(now / before - 1) < 0.005) return null;
  const way = now > before ? "up" : "down";
  const Arrow = way === "up" ? ArrowUp : ArrowDown;
  return (
    <span className="badge" data-tone={better ? (better === way ? "success" : "danger") : "neutral"}>
      <Arrow /> <span className="visually-hidden">{way}</span> {formatShare(Math.abs(now / before - 1))}
    </span>
  );
}

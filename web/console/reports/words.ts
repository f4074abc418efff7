import { money } from "../ui/money";
import type { Cause, Figure, Period, Spent, Votes } from "./queries";

/** Each figure's name, and how it is counted. */
export const FIGURES: Record<Figure, { label: string; how: string }> = {
  conversations: {
    label: "Conversations",
    how: "Each counts on the day of its first message, and again if someone writes after it was resolved. A greeting that nobody answered does not count, nor does a test.",
  },
  resolved: { label: "Resolved", how: "The conversations that began in this period, and have been resolved since." },
  ai_confirmed: {
    label: "AI helped, confirmed",
    how: "No person took part, and the visitor's last rating of the AI said that it had helped.",
  },
  ai_assumed: {
    label: "AI helped, assumed",
    how: "No person took part, and the visitor left after the AI's answer without rating it: 30 minutes passed, or it was resolved. They may also have given up, so this is never added to the confirmed ones.",
  },
  ai_unhelpful: {
    label: "AI did not help",
    how: "No person took part, and the visitor's last rating of the AI said that it had not helped. Or they left without a rating, and the AI had found nothing or had said that it did not know.",
  },
  handed_off: {
    label: "Handed off",
    how: "The AI, the flow or the visitor asked for a person, or the flow failed. It counts even if nobody was available.",
  },
  team_only: {
    label: "Straight to the team",
    how: "A person was needed or replied without a handoff: no flow was published, or a member stepped in.",
  },
  flow_only: { label: "Flow only", how: "Neither a person nor an AI agent took part, as in a menu of buttons." },
  ongoing: { label: "Still going on", how: "The flow has it, and answered less than 30 minutes ago." },
  unreplied: {
    label: "No reply from a person",
    how: "A person was needed, and none has replied. These are not in the time to the first reply.",
  },
  first_reply: {
    label: "First reply",
    how: "From when a person was first needed until one replied, nights and weekends included. Half were within the median, and 9 in 10 within the second time.",
  },
  resolution: {
    label: "Time to resolve",
    how: "From the first message until it was resolved, nights and weekends included. One that resolved itself counts until its last message. Half were within the median, and 9 in 10 within the second time. Unresolved ones are left out.",
  },
  ratings: {
    label: "Ratings",
    how: "The share of ratings that said Yes, of the AI and the team together. Each counts on the day when it was given.",
  },
  ai_ratings: { label: "Ratings of the AI", how: "What visitors said after an AI agent's answer." },
  team_ratings: {
    label: "Ratings of the team",
    how: "What visitors said after a member resolved. It counts for the member who replied last.",
  },
  calls: {
    label: "Calls",
    how: "Every call of a function or an HTTP tool in this period, except in tests and erased conversations.",
  },
  failed_calls: { label: "Failed calls", how: "The calls that threw, were refused, timed out or were interrupted." },
  spending: {
    label: "Tokens and cost",
    how: "Every request to a chat model for answers, suggestions and drafts of articles, at the prices that the model had then. The cost is unknown if any request had no price. Tests and scenarios are left out.",
  },
};

export const CAUSES: Record<Cause, string> = {
  ai: "The AI asked for a person",
  flow: "The flow led to a person",
  visitor: "The visitor asked after a bad answer",
  failure: "The flow failed",
};

export const PURPOSES: Record<string, string> = {
  answer: "Answers",
  suggestion: "Suggestions",
  article: "Drafts of articles",
};

export const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
export const NOTHING = "–";

const number = new Intl.NumberFormat();
const compact = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });
const percent = new Intl.NumberFormat(undefined, { style: "percent" });
// A report's day has no zone of its own.
const shortDay = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" });
const longDay = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

export const formatCount = (count: number) => number.format(count);
export const formatCompact = (count: number) => compact.format(count);
export const formatShare = (share: number | null) => (share === null ? NOTHING : percent.format(share));
export const formatShortDay = (day: string) => shortDay.format(new Date(day));
export const formatDay = (day: string) => longDay.format(new Date(day));
export const formatHour = (hour: number) => `${String(hour).padStart(2, "0")}:00`;
export const counted = (count: number, noun: string) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export const daysOf = ({ days }: Pick<Period, "days">) => ({ from: days[0]?.date ?? "", to: days.at(-1)?.date ?? "" });

export function formatDays({ from, to }: { from: string; to: string }): string {
  return longDay.formatRange(new Date(from), new Date(to));
}

export function formatSeconds(exact: number | null): string {
  if (exact === null) return NOTHING;
  const two = (small: number, per: number, [above, below]: [string, string]) =>
    `${Math.floor(small / per)}${above}${small % per ? ` ${small % per}${below}` : ""}`;
  if (exact < 59.5) return `${Math.round(exact)}s`;
  if (exact < 3599.5) return two(Math.round(exact), 60, ["m", "s"]);
  if (exact < 86_370) return two(Math.round(exact / 60), 60, ["h", "m"]);
  return two(Math.round(exact / 3600), 24, ["d", "h"]);
}

export const votesIn = ({ helped, not_helped }: Votes) => helped + not_helped;
export const shareHelped = (votes: Votes) => (votesIn(votes) > 0 ? votes.helped / votesIn(votes) : null);
export const tokensIn = ({ tokens }: Spent) => tokens.input + tokens.output;
export const costOf = ({ model_requests, cost }: Spent) => (model_requests > 0 ? money(cost) : NOTHING);

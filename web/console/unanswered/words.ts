import type { UnansweredCause, UnansweredGroup, UnansweredQuestion } from "../api/types";

export const CAUSES: Record<UnansweredCause, string> = {
  empty_search: "No article found",
  did_not_know: "Did not know",
  handoff: "Asked for a person",
  bad_rating: "Rated unhelpful",
};

export const placeOf = ({ conversation, seq }: UnansweredQuestion) => `${conversation}.${seq}`;

/** The one that stays in the group while newer ones join it. */
export const oldestOf = ({ questions }: UnansweredGroup) => questions.at(-1) as UnansweredQuestion;

export const counted = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

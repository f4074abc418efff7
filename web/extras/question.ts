// One question: Yes and No, and after either a field for a comment. What the visitor gives is kept, and sent until the
// thread shows that the server has it.

import { button, element, setChildren, setText } from "../widget/ui/dom";
import type { Rating, RatingLink, Unrated, Vote } from "./contract";

const COMMENT_CHARS = 2_000;
const FIRST_PAUSE_MS = 2_000;
const LONGEST_PAUSE_MS = 20_000;

export type Question = ReturnType<typeof question>;

const hasArrived = ({ helped, comment, wants_person }: Vote, rating: Rating) =>
  helped === rating.helped && (!comment || rating.has_comment) && !(wants_person && rating.offers_person);

/** `used` is called whenever the visitor gives something. */
export function question(id: string, [kept, send, say, changed, refocus]: RatingLink, used: () => void) {
  const name = `rating:${id}` as const;
  const unrated = () => kept.get(name) ?? {};
  let helped: boolean | null = null;
  let resendTimer: number | undefined;
  let pauseMs = FIRST_PAUSE_MS;

  function keep(changes: Unrated) {
    const next = { ...unrated(), ...changes };
    kept.set(name, next.vote || next.typed ? next : undefined);
  }

  function transmit(vote: Vote) {
    send({ type: "rate", rating: id, vote }, name);
    clearTimeout(resendTimer);
    resendTimer = setTimeout(() => {
      resendTimer = undefined;
      changed();
    }, pauseMs);
    pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
  }

  function give(vote: Vote, rest?: Unrated) {
    const whole = { ...vote, comment: vote.comment || unrated().vote?.comment };
    keep({ ...rest, vote: whole });
    pauseMs = FIRST_PAUSE_MS;
    transmit(whole);
    used();
    changed();
  }

  /** What is typed goes along, since the field is about to go. */
  function finish(vote: Vote) {
    give({ ...vote, comment: field.value.trim() }, { typed: "" });
    refocus();
  }

  const label = element("span", { id: `${id}-question` });
  const yes = button("choice", () => give({ helped: true }), say("yes"));
  const no = button("choice", () => give({ helped: false }), say("no"));
  const answers = element("div", "rating-answers", label, yes, no);
  const status = element("p", { role: "status" });
  const person = button("choice primary", () => finish({ helped: false, wants_person: true }), say("rating.person"));
  const field = element("input", {
    "aria-label": say("rating.comment"),
    placeholder: say("rating.comment"),
    maxlength: `${COMMENT_CHARS}`,
    autocomplete: "off",
    dir: "auto",
  });
  const form = element("form", {}, element("div", {}, field, element("button", "choice", say("send"))));
  field.addEventListener("input", () => keep({ typed: field.value }));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (helped !== null && field.value.trim()) finish({ ...unrated().vote, helped });
  });
  const node = element("div", { class: "rating", role: "group", "aria-labelledby": label.id });
  // The thread stops following its end at a click, which would leave the comment's field out of sight.
  node.addEventListener("click", (event) => event.stopPropagation());

  /** Returns whether the visitor would lose something if it went. */
  function update(rating: Rating) {
    const sent = unrated().vote;
    if (sent && hasArrived(sent, rating)) keep({ vote: undefined });
    const { vote, typed = "" } = unrated();
    if (vote && resendTimer === undefined) transmit(vote);

    helped = vote?.helped ?? rating.helped;
    const hasComment = rating.has_comment || Boolean(vote?.comment);
    setText(label, say(`rating.${rating.about}`));
    yes.setAttribute("aria-pressed", String(helped === true));
    no.setAttribute("aria-pressed", String(helped === false));
    setText(status, helped === null ? "" : say(vote ? "sending" : hasComment ? "rating.commented" : "rating.thanks"));
    if (field.value !== typed) field.value = typed;
    const parts: HTMLElement[] = [answers, status];
    if (rating.offers_person && !helped && !vote?.wants_person) parts.push(person);
    if (helped !== null && !hasComment) parts.push(form);
    setChildren(node, parts);
    return Boolean(vote || (form.parentNode && (typed || field.matches(":focus"))));
  }

  return { node, update };
}

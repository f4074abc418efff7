// Asks whether the visitor was helped.

import type { VisitorEntry } from "../widget/protocol";
import type { Extras, Rating } from "./contract";
import { type Question, question } from "./question";
import css from "./rating.css?inline";

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

const isMessage = ({ kind }: VisitorEntry) => kind === "message";

/** Whether an entry that came after the question leaves no reason to ask it. */
function outdates({ about }: Rating, later: VisitorEntry) {
  if (later.rating || later.event?.type === "resolved") return true;
  const isPersons = later.author.kind === "member" || later.author.kind === "api";
  // A flow's own buttons would make two questions at once.
  return isMessage(later) && (about === "team" || isPersons || later.buttons.length > 0);
}

export const startRatings: Extras["startRatings"] = (...link) => {
  const [, , , , , log] = link;
  const questions = new Map<string, { view: Question; usedAt: number }>();
  let entryCount = 0;

  function questionFor({ id }: Rating, index: number) {
    const known = questions.get(id) ?? {
      usedAt: index + 1,
      view: question(id, link, () => {
        known.usedAt = entryCount;
      }),
    };
    questions.set(id, known);
    return known;
  }

  return (rows, entries) => {
    const root = log.getRootNode();
    if (root instanceof ShadowRoot && !root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
    entryCount = entries.length;
    return rows.flatMap((row, index) => {
      const rating = entries[index]?.rating;
      if (!rating) return row;
      const { view, usedAt } = questionFor(rating, index);
      const isInUse = view.update(rating);
      // Once it is answered, it goes as soon as the conversation moves on.
      const isOver = entries
        .slice(usedAt)
        .some(rating.helped === null ? (later) => outdates(rating, later) : isMessage);
      return isOver && !isInUse ? row : [row, view.node];
    });
  };
};

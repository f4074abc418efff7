// What an action changed, as lines of the outline.

import type { Change } from "../../shared/outline";
import { bytesOf, formatLine } from "./format";
import { entriesIn } from "./items";
import type { FoundLine } from "./lines";
import { hasRef } from "./refs";
import { currentCensor } from "./typed";
import { walk } from "./walk";

const CHANGES_BYTES = 4_000;
/** That a dialog went matters, and not all that was in it. */
const GONE_LINES = 6;

type Seen = { line: FoundLine; words: string; at: number };

/** Without refs, so that what a dialog covers or uncovers has not changed. */
const look = (): Seen[] =>
  walk()
    .lines.filter(({ kind }) => kind !== "note")
    .map((line, at) => ({ line, at, words: formatLine(line, { censor: (text) => text, withRefs: false }) }));

/** Gives each of `after` that has no partner yet the first free one of `before` with the same key. */
function pair(
  before: Seen[],
  after: Seen[],
  partners: Map<Seen, Seen>,
  keyOf: (seen: Seen) => unknown,
  fits = (_a: Seen, _b: Seen) => true,
) {
  const taken = new Set(partners.values());
  const free = new Map<unknown, Seen[]>();
  for (const old of before.filter((old) => !taken.has(old)).reverse()) {
    const alike = free.get(keyOf(old)) ?? [];
    alike.push(old);
    free.set(keyOf(old), alike);
  }
  for (const seen of after) {
    const alike = partners.has(seen) ? undefined : free.get(keyOf(seen));
    const old = alike?.at(-1);
    if (!old || !fits(old, seen)) continue;
    partners.set(seen, old);
    alike?.pop();
  }
}

/** A page that draws a control anew has ended its ref. */
const hasLostRef = ({ line: old }: Seen, { line }: Seen) =>
  old.node !== line.node && entriesIn(old).some(({ element }) => element && hasRef(element));

function compare(before: Seen[], after: Seen[]) {
  const partners = new Map<Seen, Seen>();
  const nodeOf = ({ line }: Seen) => line.node;
  pair(before, after, partners, nodeOf, (a, b) => a.words === b.words);
  pair(before, after, partners, ({ words }) => words);
  pair(before, after, partners, nodeOf, (a, b) => a.line.kind === b.line.kind);

  const changes: [Change, FoundLine][] = [];
  // Sorting a table changes no line but the order of its rows.
  let lastRow = -1;
  for (const seen of after) {
    const old = partners.get(seen);
    const hasMoved = old?.line.kind === "row" && old.at < lastRow;
    if (old?.line.kind === "row") lastRow = Math.max(lastRow, old.at);
    if (!old) changes.push(["+", seen.line]);
    else if (hasMoved || old.words !== seen.words || hasLostRef(old, seen)) changes.push(["~", seen.line]);
  }
  const kept = new Set(partners.values());
  const gone = before.filter((old) => !kept.has(old) && old.line.kind !== "end");
  return { changes, gone: gone.map(({ line }) => line) };
}

/** Call it before acting. Its result gives the changes since then, or nothing if there are none. */
export function watchChanges() {
  const before = look();
  const censorBefore = currentCensor();
  return () => {
    const { changes, gone } = compare(before, look());
    // Sending a form empties its fields, and often shows what they held.
    const censorNow = currentCensor();
    const censor = (text: string) => censorNow(censorBefore(text));
    const all = [...changes, ...gone.slice(0, GONE_LINES).map((line): [Change, FoundLine] => ["-", line])];
    const lines: string[] = [];
    let bytes = 0;
    for (const [change, line] of all) {
      const text = `${change} ${formatLine(line, { censor, withRefs: change !== "-" })}`;
      bytes += bytesOf(text);
      if (bytes > CHANGES_BYTES) break;
      lines.push(text);
    }
    const [notCome, notGone] = [changes.length - lines.length, changes.length + gone.length - lines.length];
    if (notCome > 0) lines.push(`(${notGone} more lines came, changed or went. Read the page to see them.)`);
    else if (notGone > 0) lines.push(`(${notGone} more went.)`);
    return lines.join("\n");
  };
}

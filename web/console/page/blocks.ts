// Turns an outline's lines into what the miniature draws. The page chose them, so every size here has a limit.

import { type Entry, GROUP_ROLES, type Line, type Note, type Part, parseOutline, type Row } from "../../shared/outline";
import { isWords } from "./words";

/** A little more than a result may hold. */
const LONGEST_OUTLINE = 20_000;
const MOST_PARTS_DRAWN = 1_500;
const MOST_COLUMNS = 40;
const DEEPEST_GROUP = 6;

export type Group = { kind: "group"; entry: Entry; blocks: Block[] };
export type Table = { kind: "table"; rows: Row[] };
export type Block = Part | Note | Group | Table;

export const linesOf = (outline: string) => parseOutline(outline.slice(0, LONGEST_OUTLINE));

export const isGroup = (line: Line): line is Entry => line.kind === "entry" && GROUP_ROLES.has(line.role);

function wordsOf(line: Line): string {
  if (line.kind === "end") return "";
  if (line.kind === "row") return line.cells.flat().map(wordsOf).join(" ");
  if (line.kind === "entry" && isWords(line)) return line.name;
  return line.kind === "entry" ? `${line.role} ${line.name} ${line.value ?? ""} ${line.problem ?? ""}` : line.text;
}

/** Without groups, a line that holds others stands alone. That suits `changes`, which has only some of a group's lines. */
export function arrange(lines: Line[], { filter = "", groups = true } = {}): { blocks: Block[]; cut: boolean } {
  const wanted = filter.trim().toLowerCase();
  const top: Block[] = [];
  const open: Block[][] = [];
  let room = MOST_PARTS_DRAWN;
  for (const line of lines) {
    const blocks = open.at(-1) ?? top;
    if (line.kind === "end") open.pop();
    else if (!wordsOf(line).toLowerCase().includes(wanted)) continue;
    else if (room <= 0) return { blocks: top, cut: true };
    else if (line.kind === "row") {
      const cells = line.cells.slice(0, MOST_COLUMNS).map((parts) => parts.slice(0, MOST_COLUMNS));
      room -= cells.length + cells.flat().length;
      const last = blocks.at(-1);
      if (last?.kind === "table") last.rows.push({ ...line, cells });
      else blocks.push({ kind: "table", rows: [{ ...line, cells }] });
    } else {
      room -= 1;
      if (!isGroup(line) || !groups || wanted) blocks.push(line);
      else {
        const group: Group = { kind: "group", entry: line, blocks: [] };
        blocks.push(group);
        open.push(open.length < DEEPEST_GROUP ? group.blocks : blocks);
      }
    }
  }
  return { blocks: top, cut: false };
}

/** Keys that follow an item from one read to the next, so that it keeps the focus and what was typed at it. */
export function withKeys<T>(list: T[], nameOf: (item: T) => string): [key: string, item: T][] {
  const seen = new Map<string, number>();
  return list.map((item) => {
    const name = nameOf(item);
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return [`${name} ${count}`, item];
  });
}

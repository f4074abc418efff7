// The lines of a page's outline, as `docs/ready-made-functions.md` gives their grammar. A page can forge one, so
// parsing never throws: what is no line of the grammar comes back as text.

export type Words = { kind: "text"; text: string };

/** A control, heading, image or alert, or the start of a group. Only one with a `ref` can be acted on. */
export type Entry = {
  kind: "entry";
  ref?: string;
  role: string;
  name: string;
  value?: string;
  states: string[];
  /** The message that comes with the state `invalid`. */
  problem?: string;
  options?: string[];
};

export type Part = Words | Entry;
export type Row = { kind: "row"; cells: Part[][] };
/** Pagehand's own words. */
export type Note = { kind: "note"; text: string };
export type Line = Part | Row | Note | { kind: "end" };

/** In `changes`, a line starts with one of these: it came, changed or went. */
export type Change = "+" | "~" | "-";

/** An entry with one of these roles holds the lines up to its `end`. Both may be in different results. */
export const GROUP_ROLES = new Set(
  "dialog alertdialog menu listbox tree table grid treegrid form navigation group radiogroup region frame".split(" "),
);

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const ENTRY = new RegExp(
  String.raw`^(?:\[(e\d+)\] )?([a-z]+) (${STRING})(?: = (${STRING}))?((?: [a-z-]+)*?)` +
    `(?:(?<= invalid): (${STRING}))?(?: options: (${STRING}(?:, ${STRING})*))?$`,
);
const TEXT = new RegExp(`^${STRING}$`);
/** A string's last quote is optional, or a forged one without it would be searched again from each quote inside. */
const PARTS_OF_CELL = new RegExp(`(?:${STRING}?|[^";])+`, "g");

function parsePart(source: string): Part {
  try {
    if (TEXT.test(source)) return { kind: "text", text: JSON.parse(source) };
    const [, ref, role, name, value, states, problem, options] = ENTRY.exec(source) ?? [];
    if (role && name) {
      return {
        kind: "entry",
        ...(ref && { ref }),
        role,
        name: JSON.parse(name),
        ...(value && { value: JSON.parse(value) }),
        states: states?.match(/\S+/g) ?? [],
        ...(problem && { problem: JSON.parse(problem) }),
        ...(options && { options: JSON.parse(`[${options}]`) }),
      };
    }
  } catch {
    // A string with an escape that JSON does not have.
  }
  return { kind: "text", text: source };
}

function parseCell(source: string): Part[] {
  if (!source.includes('"')) return source ? [{ kind: "text", text: source }] : [];
  return (source.match(PARTS_OF_CELL) ?? []).map((part) => parsePart(part.trim()));
}

export function parseLine(source: string): Line {
  if (source === "end") return { kind: "end" };
  if (source.startsWith("(") && source.endsWith(")")) return { kind: "note", text: source.slice(1, -1) };
  if (!source.startsWith("row:")) return parsePart(source);
  const cells = source.slice("row:".length).split("|");
  return { kind: "row", cells: cells.map((cell) => parseCell(cell.trim())) };
}

/** Takes an `outline` or `changes`. */
export function parseOutline(outline: string): (Line & { change?: Change })[] {
  return (outline.match(/[^\n]+/g) ?? []).map((source) =>
    /^[-+~] /.test(source) ? { ...parseLine(source.slice(2)), change: source[0] as Change } : parseLine(source),
  );
}

/** Every entry, those in rows too. */
export const entriesOf = (lines: Line[]) =>
  lines.flatMap((line): Line[] => (line.kind === "row" ? line.cells.flat() : [line])).filter(isEntry);

const isEntry = (line: Line): line is Entry => line.kind === "entry";

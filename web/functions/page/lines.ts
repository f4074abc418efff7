// Collects the lines of an outline as a walk finds them. They still hold the page's raw words: see `format.ts`.

import type { Entry, Note, Words } from "../../shared/outline";
import { tidy } from "../matching";
import { BLANK, censored } from "./typed";

/** `element` is there if it may be given a ref. */
export type FoundEntry = Entry & { element?: Element };
export type FoundPart = Words | FoundEntry;
export type FoundRow = { kind: "row"; cells: FoundPart[][] };
/** `node` is where a walk must start to find the line again. */
export type FoundLine = (FoundPart | FoundRow | Note | { kind: "end" }) & { node: Node };

export const LINE_CHARS = 1_000;
const LONG_LINES = new RegExp(String.raw`\S.{0,${LINE_CHARS - 1}}(?= |$)|\S{${LINE_CHARS}}`, "gu");
/** What is left between links. */
const ONLY_SEPARATES = /^[\s.,;:·|/()、。،\p{Cf}]*$/u;

/** A little less than the characters that it will take. */
export function weightOf(line: FoundLine | FoundPart): number {
  if (line.kind === "end") return 0;
  if (line.kind === "row") {
    let weight = line.cells.length;
    for (const cell of line.cells) for (const part of cell) weight += weightOf(part);
    return weight;
  }
  if (line.kind !== "entry") return line.text.length + 2;
  const { role, name, value = "", problem = "", options = [], element } = line;
  const strings = [name, value, problem, ...options].reduce((sum, { length }) => sum + Math.min(length, 120), 0);
  return (element ? 10 : 4) + role.length + strings + 4 * options.length;
}

export class Lines {
  readonly all: FoundLine[] = [];
  weight = 0;
  private words = "";
  private wordsStart?: Node;

  /** Text flows on until something breaks the line. */
  write(words: string, node: Node) {
    if (this.words.length > LINE_CHARS && /^\s|\s$/.test(words[0] + this.words.slice(-1))) this.breakLine();
    this.wordsStart ??= node;
    this.words += words;
  }

  space() {
    if (this.wordsStart) this.words += " ";
  }

  breakLine() {
    const node = this.wordsStart;
    if (!node) return;
    const text = tidy(this.words);
    this.words = "";
    this.wordsStart = undefined;
    if (ONLY_SEPARATES.test(text) || this.repeatsLast(text)) return;
    // Censored before it is cut up, since a typed value could lie across a cut.
    const pieces = text.length > LINE_CHARS ? (censored(text).match(LONG_LINES) ?? []) : [text];
    for (const piece of pieces) this.push({ kind: "text", text: piece, node });
  }

  /** A caption or a message stands next to the entry that already has its words. */
  private repeatsLast(text: string) {
    const last = this.all.at(-1);
    if (last?.kind === "text") return text === BLANK && last.text === BLANK;
    return last?.kind === "entry" && (text === last.problem || (text === last.name && last.role !== "heading"));
  }

  add(line: FoundLine) {
    this.breakLine();
    const last = this.all.at(-1);
    if (line.kind === "entry" && last?.kind === "text" && last.text === line.name && line.role !== "heading")
      this.pop();
    this.push(line);
  }

  /** A group with nothing in it is left out. */
  end(node: Node, opener?: FoundLine) {
    this.breakLine();
    if (opener && this.all.at(-1) === opener) this.pop();
    else this.push({ kind: "end", node });
  }

  private push(line: FoundLine) {
    this.all.push(line);
    this.weight += weightOf(line);
  }

  private pop() {
    const last = this.all.pop();
    if (last) this.weight -= weightOf(last);
  }
}

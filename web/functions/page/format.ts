// Writes found lines in the outline's grammar. The page's words only ever appear where they cannot be taken for it.

import { byteLength, toJson, wellFormed } from "../../widget/text";
import type { FoundEntry, FoundLine, FoundPart } from "./lines";
import { refFor } from "./refs";
import { type Censor, told } from "./typed";

export type Style = { censor: Censor; withRefs: boolean };

const NEEDS_NO_ESCAPE = /^[ !#-Z^-~]*$/;

const quoted = (text: string) =>
  NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : toJson(text).replace(/\[(?=\s*e\s*\d)/gi, "\\u005b");

/** What a line adds to a result. */
export function bytesOf(line: string) {
  const json = JSON.stringify(line);
  return /^[ -~]*$/.test(json) ? json.length : byteLength(json);
}

function formatEntry({ element, role, name, value, states, problem, options }: FoundEntry, style: Style) {
  const string = (text: string) => quoted(told(text, style.censor));
  return (
    (element && style.withRefs ? `[${refFor({ element, role, name })}] ` : "") +
    `${role} ${string(name)}` +
    (value ? ` = ${string(value)}` : "") +
    states.map((state) => ` ${state}`).join("") +
    (problem ? `: ${string(problem)}` : "") +
    (options?.length ? ` options: ${options.map(string).join(", ")}` : "")
  );
}

const formatPart = (part: FoundPart, style: Style) =>
  part.kind === "text" ? quoted(style.censor(part.text)) : formatEntry(part, style);

function formatCell(parts: FoundPart[], style: Style) {
  const [first] = parts;
  const text = parts.length === 1 && first?.kind === "text" && style.censor(first.text);
  if (text && !/["[|]/.test(text)) return wellFormed(text);
  return parts.map((part) => formatPart(part, style).replaceAll("|", "\\u007c")).join("; ");
}

export function formatLine(line: FoundLine, style: Style) {
  if (line.kind === "end") return "end";
  if (line.kind === "note") return `(${line.text})`;
  if (line.kind !== "row") return formatPart(line, style);
  return `row: ${line.cells.map((cell) => formatCell(cell, style)).join(" | ")}`.trimEnd();
}

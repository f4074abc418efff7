import "./mentions.css";
import { type Content, create, fragment } from "../../shared/dom";
import type { Entry } from "../api/types";

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A note's text with the names marked in which the server found colleagues. */
export function markMentions(text: string, mentions: Entry["mentions"]): Content {
  if (!mentions) return text;
  const names = mentions.map(({ text }) => escaped(text)).sort((a, b) => b.length - a.length);
  const parts = text.split(new RegExp(`(?<![\\p{Cased}\\p{N}])(${names.join("|")})(?![\\p{Cased}\\p{N}])`, "u"));
  const mark = (name: string) => Object.assign(create("strong", name), { className: "mention" });
  return fragment(parts.map((part, index) => (index % 2 ? mark(part) : part)));
}

// One message, under its author's name.

import { directLines } from "../../shared/direction";
import { withLinks } from "../../shared/links";
import { renderMarkdown } from "../../shared/markdown";
import type { Author } from "../protocol";
import { element } from "./dom";
import { say } from "./language";

/** What the server calls a flow that has no name of its own. */
const DEFAULT_FLOW_NAME = "Assistant";

const isAutomatic = ({ kind }: Author) => kind === "ai" || kind === "flow";

export function nameOf(author: Author) {
  if (author.kind === "visitor") return say("you");
  if (!isAutomatic(author)) return author.name ?? say("support");
  return author.name && author.name !== DEFAULT_FLOW_NAME ? author.name : say("assistant");
}

export function message(author: Author, text: string, note?: Node | string, attachments: Node[] = []) {
  const markdown = isAutomatic(author);
  return element(
    "div",
    author.kind === "visitor" ? "message own" : "message",
    element(
      "div",
      "meta",
      element("b", {}, nameOf(author)),
      author.kind === "ai" && element("span", "tag", say("ai")),
      note,
    ),
    text &&
      element(
        "div",
        { class: markdown ? "bubble markdown" : "bubble", dir: "auto" },
        markdown ? renderMarkdown(text, location.origin) : directLines(text, withLinks),
      ),
    ...attachments,
  );
}

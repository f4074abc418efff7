// A call in the thread, and the question before one.

import type { Prompt } from "../calls";
import type { VisitorCall } from "../protocol";
import { button, element, icon } from "./dom";
import { lookUp, say } from "./language";
import { nameOf } from "./message";
import { hasContent, humanize, renderValue } from "./value";

/** A value with more JSON than this starts folded. */
const OPEN_CHARS = 500;

function section(label: string, value: unknown) {
  if (!hasContent(value)) return undefined;
  const details = element("details", "section", element("summary", {}, label), renderValue(value));
  details.open = JSON.stringify(value).length <= OPEN_CHARS;
  return details;
}

export function callCard(call: VisitorCall, callerName: string) {
  const { status } = call;
  const look = status === "timeout" || status === "interrupted" ? "unknown" : status;
  const outcome = element("span", "outcome", say(`callStatus.${look}`));
  // The server's own messages are for callers, and in English.
  const reason = call.error_code === "handler_threw" ? call.error_message : lookUp(`callError.${call.error_code}`);
  return element(
    "article",
    `card ${look}`,
    element(
      "div",
      "head",
      element("span", "mark", icon(look)),
      element(
        "div",
        {},
        element("p", "title", element("strong", { dir: "auto" }, humanize(call.name)), outcome),
        element("small", {}, `${say("calledBy", { name: callerName })} `, element("code", {}, call.name)),
      ),
    ),
    section(say("details"), call.arguments),
    section(say("result"), call.result),
    reason && element("p", { class: "section", dir: "auto" }, reason),
  );
}

export function promptCard({ invocation, sentence }: Prompt, answer: (allowed: boolean) => void) {
  const title = say("asks", { name: nameOf({ kind: invocation.caller, name: invocation.caller_name }) });
  return element(
    "div",
    { class: "card prompt", role: "group", "aria-label": title },
    element(
      "div",
      "head",
      element("span", "mark", icon("unknown")),
      element(
        "div",
        {},
        element("strong", { dir: "auto" }, sentence || say("question", { action: humanize(invocation.name) })),
        element("small", {}, `${title}: `, element("code", {}, invocation.name)),
      ),
    ),
    // Never folded: the visitor must see all that they allow.
    hasContent(invocation.arguments) && element("div", "section", renderValue(invocation.arguments)),
    element(
      "div",
      "section actions",
      button("choice", () => answer(false), say("decline")),
      button("choice primary", () => answer(true), say("allow")),
    ),
  );
}

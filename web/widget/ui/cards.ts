// A call in the thread, and the question before one.

import type { Prompt } from "../calls";
import type { VisitorCall } from "../protocol";
import { button, element, icon } from "./dom";
import { strings } from "./strings";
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
  const outcome = element("span", "outcome", strings.callStatus[status]);
  const reason = strings.callError[call.error_code ?? ""] ?? call.error_message;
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
        element("small", {}, strings.calledBy(callerName), element("code", {}, call.name)),
      ),
    ),
    section(strings.details, call.arguments),
    section(strings.result, call.result),
    reason && element("p", { class: "section", dir: "auto" }, reason),
  );
}

export function promptCard({ invocation, sentence }: Prompt, answer: (allowed: boolean) => void) {
  const title = strings.asks(invocation.caller_name);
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
        element("strong", { dir: "auto" }, sentence || strings.question(humanize(invocation.name))),
        element("small", {}, `${title}: `, element("code", {}, invocation.name)),
      ),
    ),
    // Never folded: the visitor must see all that they allow.
    hasContent(invocation.arguments) && element("div", "section", renderValue(invocation.arguments)),
    element(
      "div",
      "section actions",
      button("choice", () => answer(false), strings.decline),
      button("choice primary", () => answer(true), strings.allow),
    ),
  );
}

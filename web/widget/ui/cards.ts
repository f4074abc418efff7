// A call in the thread, and the question before one.

import { directLines } from "../../shared/direction";
import type { Prompt } from "../calls";
import type { VisitorCall } from "../protocol";
import { button, element, icon } from "./dom";
import { type Key, lookUp, say } from "./language";
import { nameOf } from "./message";
import { hasContent, humanize, renderValue } from "./value";

/** The ids of the calls that the visitor has opened. A card is drawn anew when its call ends. */
const opened = new Set<string>();

/** The ready-made functions have a title in each language. */
const titleOf = (name: string) => lookUp(`function.${name}`) ?? humanize(name);

const section = (label: string, value: unknown) =>
  hasContent(value) && element("div", "section", element("p", {}, element("b", {}, label)), renderValue(value));

/** One line, which opens to who called what, and with which result. */
export function callCard(call: VisitorCall, callerName: string) {
  const { id, name, status, words } = call;
  const look = status === "timeout" || status === "interrupted" ? "unknown" : status;
  // The server's own messages are for callers, and in English.
  const reason = call.error_code === "handler_threw" ? call.error_message : lookUp(`callError.${call.error_code}`);
  const line = element(
    "summary",
    {},
    icon(look),
    element("bdi", {}, words ? say(words.key as Key, words) : titleOf(name)),
    element("span", "outcome", say(`callStatus.${look}`)),
    icon("down"),
  );
  const card = element(
    "div",
    "card",
    element("p", "section", `${say("calledBy", { name: callerName })} `, element("code", {}, name)),
    section(say("details"), call.arguments),
    section(say("result"), call.result),
    reason && element("div", { class: "section", dir: "auto" }, directLines(reason)),
  );
  const details = element("details", {}, line, card);
  details.open = opened.has(id);
  line.addEventListener("click", () => {
    if (details.open) opened.delete(id);
    else opened.add(id);
    requestAnimationFrame(() => details.scrollIntoView({ block: "nearest" }));
  });
  return element("article", `call ${look}`, details);
}

export function promptCard({ invocation, sentence }: Prompt, answer: (allowed: boolean) => void) {
  const title = say("asks", { name: nameOf({ kind: invocation.caller, name: invocation.caller_name }) });
  return element(
    "div",
    { class: "card prompt", role: "group", "aria-label": title },
    element(
      "div",
      "section",
      element(
        "strong",
        { dir: "auto" },
        sentence ? directLines(sentence) : say("question", { action: titleOf(invocation.name) }),
      ),
      element("small", {}, `${title}: `, element("code", {}, invocation.name)),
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

// The scrolling part of the panel. It stays at the latest entry unless the visitor has scrolled away.

import type { AddQuestions, Extras } from "../../extras/contract";
import { directLines } from "../../shared/direction";
import type { Prompt } from "../calls";
import type { Chat } from "../chat";
import { warn } from "../events";
import { extras } from "../extras";
import type { Files } from "../files";
import type { Attachment, Frame, VisitorEntry } from "../protocol";
import { attachmentNode } from "./attachments";
import { callCard, promptCard } from "./cards";
import { button, element, memo, setChildren } from "./dom";
import { formatTime, type Key, lookUp, say } from "./language";
import { message, nameOf } from "./message";
import { outlookView } from "./outlook";
import { unsentRows } from "./unsent";

const NEAR_END_PX = 40;
/** Messages of one author that are closer than this share a heading. */
const GROUP_MS = 300_000;

const attachmentNodes = (files: Files, list: Attachment[]) => list.map((file) => attachmentNode(files, file));

function entryNode(files: Files, { kind, author, call, event, text, attachments, created_at }: VisitorEntry) {
  if (call) return callCard(call, nameOf(author));
  if (kind === "message") {
    const time = formatTime(created_at);
    return message(author, text ?? "", time, attachmentNodes(files, attachments));
  }
  const key = event?.type === "grant_ended" ? `grant_ended.${event.reason}` : `${event?.type}`;
  // An event that this release has no words for is a later one's.
  return element("p", lookUp(key) ? "event" : { hidden: "" }, say(key as Key, { name: nameOf(author) }));
}

/** Like `memo`. What cannot be drawn says so in its place, and the rest of the thread stays. */
function rows<Key extends object>(build: (key: Key) => HTMLElement) {
  return memo((key: Key) => {
    try {
      return build(key);
    } catch (error) {
      warn(`A message could not be drawn: ${error}`);
      return element("p", "event failure", say("notShown"));
    }
  });
}

const continues = (entry: VisitorEntry, previous?: VisitorEntry) =>
  previous?.kind === "message" &&
  previous.author.kind === entry.author.kind &&
  previous.author.name === entry.author.name &&
  Date.parse(entry.created_at) - Date.parse(previous.created_at) < GROUP_MS;

/** `refocus` takes the focus from a button that is about to go. */
export function threadView(chat: Chat, greeting: string, refocus: () => void) {
  const { thread, calls, files } = chat.session;
  const log = element("div", { role: "log", "aria-label": say("conversation") });
  // Outside the log, or a screen reader would read a streamed reply anew with every word.
  const tail = element("div");
  const prompts = element("div", { "aria-live": "assertive" });
  const content = element(
    "div",
    "content",
    greeting && element("p", { class: "greeting", dir: "auto" }, directLines(greeting)),
  );
  const outlook = outlookView(chat, refocus);
  content.append(log, tail, outlook.node, prompts);
  const node = element("div", { class: "thread", tabindex: "0" }, content);

  let lastTop = 0;
  let lastRange = 0;
  const range = () => node.scrollHeight - node.clientHeight;
  const follow = () => {
    if (chat.isAtEnd) node.scrollTop = node.scrollHeight;
    lastTop = node.scrollTop;
    lastRange = range();
  };
  const measure = () => {
    // A change of size scrolls too, and that is not the visitor leaving the end.
    const scrolledUp = node.scrollTop < lastTop && range() === lastRange;
    const isAtEnd = range() - node.scrollTop < NEAR_END_PX || (chat.isAtEnd && !scrolledUp);
    if (isAtEnd !== chat.isAtEnd) chat.changed();
    chat.isAtEnd = isAtEnd;
    lastTop = node.scrollTop;
  };
  node.addEventListener("scroll", measure);
  // A click may open a call's details, and following the end would take their top out of sight.
  log.addEventListener("click", () => {
    chat.isAtEnd = false;
    requestAnimationFrame(measure);
  });
  // A frame later, since a layout during the callback is reported to the page as an error.
  const resizes = new ResizeObserver(() => requestAnimationFrame(follow));
  resizes.observe(node);
  resizes.observe(content);

  const send = (text: string) => {
    chat.sendMessage(text);
    refocus();
  };
  const unsentNow = unsentRows(chat, refocus, rows);
  const nodeFor = {
    entry: rows((entry: VisitorEntry) => entryNode(files, entry)),
    partial: rows(({ author, text }: Frame<"partial">) => element("div", "unfinished", message(author, text))),
    choices: rows(({ buttons }: VisitorEntry) =>
      element("div", "choices", ...buttons.map((text) => button("choice", () => send(text), text))),
    ),
    prompt: rows((prompt: Prompt) =>
      promptCard(prompt, (allowed) => {
        calls.consent(prompt, allowed);
        refocus();
      }),
    ),
  };
  const typingLabel = element("span", "meta");
  const typing = element(
    "div",
    "message typing",
    typingLabel,
    element("div", "bubble", ...[0, 1, 2].map(() => element("i"))),
  );
  let demands = 0;
  let addQuestions: AddQuestions | undefined;

  function startAsking({ startRatings }: Extras) {
    const changed = () => chat.changed();
    addQuestions ??= startRatings(chat.kept, (frame, key) => chat.session.send(frame, key), say, changed, refocus, log);
    changed();
  }

  function update() {
    // Nothing is running yet while the visitor is being asked, here or in another tab.
    const entries = thread.entries().filter(({ call }) => !call?.awaits_consent);
    const drawn = entries.map((entry, index) => {
      const row = nodeFor.entry(entry);
      row.classList.toggle("continued", continues(entry, entries[index - 1]));
      return row;
    });
    if (!addQuestions && entries.some(({ rating }) => rating)) extras().then(startAsking, () => {});
    setChildren(log, addQuestions?.(drawn, entries) ?? drawn);

    const unsent = unsentNow();
    const latest = entries.findLast(({ kind, event }) => kind === "message" || event?.type === "resolved");
    const rest = [...unsent];
    if (latest?.buttons.length && !unsent.length) rest.push(nodeFor.choices(latest));
    if (thread.partial) rest.push(nodeFor.partial(thread.partial));
    const activity = thread.partial ?? thread.activity;
    if (activity) {
      const words = activity.type === "awaiting_approval" ? "awaitingApproval" : "typing";
      typingLabel.textContent = say(words, { name: nameOf(activity.author) });
      rest.push(typing);
    }
    setChildren(tail, rest);
    tail.classList.toggle("shut", chat.session.isShut());
    outlook.update();
    setChildren(prompts, calls.prompts().map(nodeFor.prompt));

    // The visitor's own message, or a question for them, brings the end back into view.
    const before = demands;
    demands = unsent.length + prompts.childElementCount;
    if (demands > before && !chat.isAtEnd) {
      chat.isAtEnd = true;
      chat.changed();
    }
    follow();
  }

  function restoreScroll() {
    node.scrollTop = lastTop;
    follow();
  }

  return { node, update, restoreScroll };
}

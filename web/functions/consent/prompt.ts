// Asks the visitor for a grant, or about one action, on the page itself and without disturbing it.

import { stepAside } from "../../widget/phone";
import type { Author } from "../../widget/protocol";
import { cut } from "../../widget/text";
import { element } from "../../widget/ui/dom";
import { holdRing } from "../pointing";
import type { Question } from "../ready-made";
import type { Asked } from "../runner";
import { deliberately } from "./deliberate";
import { reachByTab } from "./keyboard";
import { chat } from "./link";
import { keepClear } from "./placing";

/** Without `asked`, it is for a grant, which with `isForView` begins with a live view. */
export type Prompt = { holder: string; author: Author; asked?: Asked; isForView?: boolean };
/** Replaces the prompt that is shown. Without one, only takes that away. */
export type ShowPrompt = (prompt: Prompt | undefined, answer: (allowed: boolean) => void) => void;

type Chat = NonNullable<typeof chat>;

const NAME_CHARS = 80;

/** They could make the sentence read as another. */
const withoutOverrides = (text: string) => text.replace(/\p{Bidi_Control}/gu, "");

/** The sentence, and what the caller chose. That is never cut: the visitor must see all that they allow. */
function wordsOf({ kind, name: given, value = "" }: Question, say: Chat["say"]): [string, string?] {
  const name = cut(withoutOverrides(given).trim(), NAME_CHARS);
  if (kind === "go_to") return [say("ask.go_to"), given];
  if (kind === "key") return [say(name ? "ask.key" : "ask.keyUnnamed", { name, key: value })];
  if (kind === "fill") return [say(name ? "ask.fill" : "ask.fillUnnamed", { name }), value || say("none")];
  return [say(name ? "ask.click" : "ask.clickUnnamed", { name })];
}

function draw({ say, nameOf, slot }: Chat, { author, asked, isForView }: Prompt, answer: (allowed: boolean) => void) {
  const name = nameOf(author);
  const [title, value] = asked ? wordsOf(asked.question, say) : [say("grant.ask", { name })];
  const detail = asked ? say("asks", { name }) : say(isForView ? "view.explain" : "grant.explain");
  const decline = element("button", { type: "button" }, say("decline"));
  const allow = element("button", { type: "button", class: "help-allow" }, say("allow"));
  const chosen = value && element("p", { class: "help-value", dir: "auto", tabindex: "0" }, withoutOverrides(value));
  const announcement = element("span", { class: "help-unseen", "aria-live": "assertive" });
  const card = element(
    "div",
    {
      class: "help-prompt",
      role: "alertdialog",
      "aria-label": title,
      "aria-describedby": "help-detail",
      tabindex: "-1",
    },
    element("strong", {}, title),
    chosen,
    element("p", { id: "help-detail" }, detail),
    element("div", "help-answers", decline, allow),
  );
  const closing = new AbortController();
  const { signal } = closing;

  stepAside();
  slot.append(card, announcement);
  slot.classList.add("asking");
  const removeRing = asked?.element && holdRing(asked.element);
  const guard = deliberately([decline, allow], (button) => answer(button === allow), signal);
  keepClear(card, asked?.element, guard.postpone, signal);
  reachByTab(card, () => answer(false), signal);
  // The focus is not taken, so this is how a screen reader learns of it.
  setTimeout(() => announcement.append([title, value, detail, say("ask.keyboard")].filter(Boolean).join(" ")), 100);

  return () => {
    closing.abort();
    removeRing?.();
    card.remove();
    announcement.remove();
    slot.classList.remove("asking");
  };
}

export function prompts(): ShowPrompt {
  let remove: (() => void) | undefined;
  return (prompt, answer) => {
    remove?.();
    remove = prompt && chat && draw(chat, prompt, answer);
  };
}

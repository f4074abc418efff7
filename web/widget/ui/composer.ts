import type { Chat } from "../chat";
import { MESSAGE_CHARS } from "../limits";
import { longerThan } from "../text";
import { button, element, icon, setText } from "./dom";
import { strings } from "./strings";

/** Safari reports the Enter that ends a composition only by this key code. */
const COMPOSING_KEY_CODE = 229;

export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === COMPOSING_KEY_CODE;

export function composer(chat: Chat) {
  const input = element("textarea", {
    rows: "1",
    dir: "auto",
    enterkeyhint: "send",
    placeholder: strings.placeholder,
    "aria-label": strings.message,
  });
  const problem = element("p", { class: "failure", "aria-live": "polite" });
  const sendButton = button({ class: "send", "aria-label": strings.send }, submit, icon("send"));
  const tooLong = () => longerThan(chat.draft.trim(), MESSAGE_CHARS);
  const sendable = () => Boolean(chat.draft.trim()) && !tooLong();

  function submit() {
    input.focus();
    if (!sendable()) return;
    chat.sendMessage(chat.draft.trim());
    chat.typed("");
  }

  input.addEventListener("input", () => chat.typed(input.value));
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    submit();
  });

  let sizedFor = "";
  function update() {
    if (input.value !== chat.draft) input.value = chat.draft;
    sendButton.setAttribute("aria-disabled", String(!sendable()));
    setText(problem, tooLong() ? strings.tooLong(MESSAGE_CHARS) : "");
    if (sizedFor === chat.draft) return;
    sizedFor = chat.draft;
    input.style.height = "";
    if (sizedFor) input.style.height = `${input.scrollHeight}px`;
  }

  return { node: element("div", "composer", problem, element("div", "field", input, sendButton)), input, update };
}

// Where the visitor writes, and picks, pastes or drops files.

import type { Chat } from "../chat";
import type { ShownUpload } from "../files";
import { FILES_PER_MESSAGE, MESSAGE_CHARS } from "../limits";
import { uploadNode } from "./attachments";
import { button, element, icon, memo, setChildren, setText } from "./dom";
import { formatSize, formatTime, say } from "./language";

/** Safari reports the Enter that ends a composition only by this key code. */
const COMPOSING_KEY_CODE = 229;

export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === COMPOSING_KEY_CODE;

/** A `largestFile` of 0 bytes turns files off. */
export function composer(chat: Chat, largestFile: number) {
  const { next } = chat;
  const { files, outbox } = chat.session;
  const input = element("textarea", {
    rows: "1",
    dir: "auto",
    enterkeyhint: "send",
    placeholder: say("placeholder"),
    "aria-label": say("message"),
  });
  const problem = element("p", { class: "failure", "aria-live": "polite" });
  const uploads = element("ul", { class: "uploads", "aria-live": "polite" });
  const picker = element("input", { type: "file", multiple: "", hidden: "" });
  const attachButton = button(
    { class: "attach", "aria-label": say("file.attach") },
    () => picker.click(),
    icon("clip"),
  );
  const sendButton = button({ class: "send", "aria-label": say("send") }, submit, icon("send"), icon("pending"));
  const field = element("div", "field", input, largestFile > 0 && attachButton, sendButton);
  const toEnd = button("choice primary to-end", showEnd, say("newMessages"));
  const node = element("div", "composer", toEnd, problem, uploads, field, picker);

  let refusal = "";

  function edited() {
    refusal = "";
    next.takeBack();
    chat.changed();
  }

  function showEnd() {
    chat.isAtEnd = true;
    chat.changed();
    // The button is about to go. The input would raise a phone's keyboard over what there is to read.
    node.closest<HTMLElement>(".panel")?.focus({ preventScroll: true });
  }

  function submit() {
    input.focus();
    refusal = "";
    chat.sendDraft();
  }

  function describeProblem() {
    if (next.isTooLong()) return say("tooLong", { limit: MESSAGE_CHARS });
    if (next.hasTooManyFiles()) return say("file.tooMany", { limit: FILES_PER_MESSAGE });
    if (refusal || !outbox.heldUntil) return refusal;
    return say("held", { time: formatTime(outbox.heldUntil, { weekday: "long" }) });
  }

  function attach(chosen: Iterable<File>) {
    edited();
    for (const file of chosen) {
      if (file.size > largestFile) refusal = say("file.tooLarge", { limit: formatSize(largestFile) });
      else if (files.uploads().length >= FILES_PER_MESSAGE) refusal = say("file.tooMany", { limit: FILES_PER_MESSAGE });
      else files.add(file);
    }
    input.focus();
  }

  /** Keeps the event from the page, which may have a drop zone of its own. */
  function takesFiles(event: Event, data: DataTransfer | null): data is DataTransfer {
    if (!largestFile || node.hidden || !data?.types.includes("Files")) return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  }

  function acceptDrops(area: HTMLElement) {
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) {
      area.addEventListener(type, (event) => {
        if (!takesFiles(event, event.dataTransfer)) return;
        area.classList.toggle("dropping", type === "dragenter" || type === "dragover");
        if (type === "drop") attach(event.dataTransfer.files);
      });
    }
  }

  input.addEventListener("input", () => {
    edited();
    chat.typed(input.value);
  });
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    submit();
  });
  input.addEventListener("paste", (event) => {
    const data = event.clipboardData;
    // Office programs put a picture of the copied text beside it.
    if (data?.getData("text/html") && data.getData("text/plain")) return;
    if (takesFiles(event, data)) attach(data.files);
  });
  picker.addEventListener("change", () => {
    attach(picker.files ?? []);
    picker.value = "";
  });

  const nodeFor = memo((upload: ShownUpload) =>
    uploadNode(files, upload, () => {
      edited();
      input.focus();
    }),
  );
  let sizedFor = "";
  function update() {
    node.hidden = chat.session.isShut();
    toEnd.hidden = chat.isAtEnd || !chat.unread;
    if (input.value !== chat.draft) input.value = chat.draft;
    sendButton.setAttribute("aria-disabled", String(!next.isSendable()));
    sendButton.setAttribute("aria-busy", String(next.isSubmitted() && next.isSendable()));
    setText(problem, describeProblem());
    setChildren(uploads, files.uploads().map(nodeFor));
    // Nothing can be measured while the chat is closed.
    if (sizedFor === chat.draft || !chat.open) return;
    sizedFor = chat.draft;
    input.style.height = "";
    if (sizedFor) input.style.height = `${input.scrollHeight}px`;
  }

  return { node, input, update, acceptDrops };
}

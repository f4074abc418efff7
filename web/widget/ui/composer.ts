// Where the visitor writes, and picks, pastes or drops files.

import type { Chat } from "../chat";
import type { Upload } from "../files";
import { FILES_PER_MESSAGE, MESSAGE_CHARS } from "../limits";
import { longerThan } from "../text";
import { uploadNode } from "./attachments";
import { button, element, icon, memo, setChildren, setText } from "./dom";
import { formatSize, say } from "./language";

/** Safari reports the Enter that ends a composition only by this key code. */
const COMPOSING_KEY_CODE = 229;

export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === COMPOSING_KEY_CODE;

/** A `largestFile` of 0 bytes turns files off. */
export function composer(chat: Chat, largestFile: number) {
  const { files } = chat.session;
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
  const node = element("div", "composer", problem, uploads, field, picker);

  let refusal = "";
  /** Send was pressed, and waits for the uploads. Any edit takes it back. */
  let submitted = false;
  const tooLong = () => longerThan(chat.draft.trim(), MESSAGE_CHARS);
  const sendable = () =>
    Boolean(chat.draft.trim() || files.uploads.length) && !tooLong() && !files.uploads.some(({ failed }) => failed);

  function edited() {
    refusal = "";
    submitted = false;
    chat.changed();
  }

  function submit() {
    input.focus();
    refusal = "";
    submitted = true;
    sendIfReady();
    chat.changed();
  }

  function sendIfReady() {
    submitted &&= sendable();
    if (!submitted || files.uploads.some(({ attachment }) => !attachment)) return;
    submitted = false;
    chat.sendDraft();
  }

  function attach(chosen: Iterable<File>) {
    edited();
    for (const file of chosen) {
      if (file.size > largestFile) refusal = say("file.tooLarge", { limit: formatSize(largestFile) });
      else if (files.uploads.length >= FILES_PER_MESSAGE) refusal = say("file.tooMany", { limit: FILES_PER_MESSAGE });
      else files.upload(file);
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

  const nodeFor = memo((upload: Upload) =>
    uploadNode(files, upload, () => {
      edited();
      input.focus();
    }),
  );
  let sizedFor = "";
  function update() {
    sendIfReady();
    node.hidden = chat.session.isShut();
    if (input.value !== chat.draft) input.value = chat.draft;
    sendButton.setAttribute("aria-disabled", String(!sendable()));
    sendButton.setAttribute("aria-busy", String(submitted));
    setText(problem, tooLong() ? say("tooLong", { limit: MESSAGE_CHARS }) : refusal);
    setChildren(uploads, files.uploads.map(nodeFor));
    // Nothing can be measured while the chat is closed.
    if (sizedFor === chat.draft || !chat.open) return;
    sizedFor = chat.draft;
    input.style.height = "";
    if (sizedFor) input.style.height = `${input.scrollHeight}px`;
  }

  return { node, input, update, acceptDrops };
}

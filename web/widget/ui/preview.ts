// What happens while the chat is closed, beside the launcher: a reply, or a failure to send.

import type { Chat } from "../chat";
import type { Attachment, VisitorEntry } from "../protocol";
import { cut } from "../text";
import { describeFailure } from "./attachments";
import { button, element, icon, memo, setChildren, setText } from "./dom";
import { say } from "./language";
import { message } from "./message";

const EXCERPT_CHARS = 300;

const excerptOf = ({ text, attachments }: { text?: string | null; attachments: Attachment[] }) =>
  cut(text || attachments.map(({ name }) => name).join("\n"), EXCERPT_CHARS);

/** `refocus` takes the focus from a button that is about to go. */
export function preview(chat: Chat, refocus: () => void) {
  const { thread, outbox, files } = chat.session;
  // Inert, as it is cut short. The keyboard and screen readers have the launcher.
  const excerpt = element("div", { inert: "" });
  const opener = element("div", "excerpt", excerpt);
  opener.addEventListener("click", () => chat.setOpen(true, true));
  const dismiss = () => {
    thread.news = outbox.news = undefined;
    if (!chat.next.isSendable()) chat.next.takeBack();
    chat.changed();
    refocus();
  };
  const close = button({ class: "remove", "aria-label": say("dismiss") }, dismiss, icon("close"));
  const node = element("div", "preview", opener, close);
  const nodeFor = memo((entry: VisitorEntry) => message(entry.author, excerptOf(entry)));
  const failure = element("p", "bubble failure");

  function whatFailed() {
    const unsent = outbox.messages().find(({ frame, failed }) => failed && frame.client_id === outbox.news);
    const upload = chat.next.isSubmitted() && files.uploads().find(({ failure }) => failure);
    return unsent ? excerptOf(unsent.frame) : upload && describeFailure(upload);
  }

  function update() {
    // The visitor has seen it in the thread.
    if (chat.open) outbox.news = undefined;
    const failed = whatFailed();
    const shown = failed
      ? [failure]
      : thread.unread().flatMap((entry) => (entry === thread.news ? nodeFor(entry) : []));
    if (failed) setText(failure, `${say("notSent")} ${failed}`);
    node.hidden = chat.open || !shown.length;
    setChildren(excerpt, chat.open ? [] : shown);
  }

  return { node, update };
}

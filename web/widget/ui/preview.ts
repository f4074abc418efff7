// What happens while the chat is closed, beside the launcher: a reply, or a failure to send.

import type { Chat } from "../chat";
import type { ShownUpload } from "../files";
import type { UnsentMessage } from "../outbox";
import type { Attachment, VisitorEntry } from "../protocol";
import { cut } from "../text";
import { describeFailure } from "./attachments";
import { button, element, icon, memo, setChildren } from "./dom";
import { say } from "./language";
import { message } from "./message";
import { OWN } from "./unsent";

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
  const failure = (text: string) => element("span", "failure", text);
  const nodeFor = {
    reply: memo((entry: VisitorEntry) => message(entry.author, excerptOf(entry))),
    unsent: memo(({ frame }: UnsentMessage) => message(OWN, excerptOf(frame), failure(say("notSent")))),
    upload: memo((upload: ShownUpload) => message(OWN, describeFailure(upload), failure(say("notSent")))),
  };

  function news() {
    const unsent = outbox.messages().find(({ frame, failed }) => failed && frame.client_id === outbox.news);
    if (unsent) return nodeFor.unsent(unsent);
    const upload = chat.next.isSubmitted() && files.uploads().find(({ failure }) => failure);
    if (upload) return nodeFor.upload(upload);
    const reply = thread.unread().find((entry) => entry === thread.news);
    return reply && nodeFor.reply(reply);
  }

  function update() {
    // The visitor has seen it in the thread.
    if (chat.open) outbox.news = undefined;
    const shown = chat.open ? undefined : news();
    node.hidden = !shown;
    setChildren(excerpt, shown ? [shown] : []);
  }

  return { node, update };
}

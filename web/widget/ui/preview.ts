// A reply that arrives while the chat is closed, beside the launcher.

import type { Chat } from "../chat";
import type { VisitorEntry } from "../protocol";
import { cut } from "../text";
import { button, element, icon, memo, setChildren } from "./dom";
import { say } from "./language";
import { message } from "./message";

const EXCERPT_CHARS = 300;

/** `refocus` takes the focus from a button that is about to go. */
export function preview(chat: Chat, refocus: () => void) {
  const { thread } = chat.session;
  // Inert, as it is cut short. The keyboard and screen readers have the launcher.
  const excerpt = element("div", { inert: "" });
  const opener = element("div", "excerpt", excerpt);
  opener.addEventListener("click", () => chat.setOpen(true, true));
  const dismiss = () => {
    thread.news = undefined;
    chat.changed();
    refocus();
  };
  const close = button({ class: "remove", "aria-label": say("dismiss") }, dismiss, icon("close"));
  const node = element("div", "preview", opener, close);
  const nodeFor = memo(({ author, text, attachments }: VisitorEntry) =>
    message(author, cut(text || attachments.map(({ name }) => name).join("\n"), EXCERPT_CHARS)),
  );

  function update() {
    const shown = thread.unread().filter((entry) => entry === thread.news && !chat.open);
    node.hidden = !shown.length;
    setChildren(excerpt, shown.map(nodeFor));
  }

  return { node, update };
}

// The visitor's messages that are not in the thread yet, each with how it is faring.

import type { Chat } from "../chat";
import type { UnsentMessage } from "../outbox";
import { attachmentNode } from "./attachments";
import { button, element, memo, setText } from "./dom";
import { say } from "./language";
import { message } from "./message";

/**
 * Returns what gives the rows as they are now. `refocus` takes the focus from a button that is about to go, and `rows`
 * builds each row once.
 */
export function unsentRows(chat: Chat, refocus: () => void, rows: typeof memo) {
  const { outbox, files } = chat.session;
  const link = (words: string, act: () => void) =>
    button(
      "link",
      () => {
        act();
        chat.changed();
        refocus();
      },
      words,
    );
  const noteFor = memo(({ frame: { text, attachments, client_id }, failed }: UnsentMessage) => {
    if (!failed) return element("span");
    const retry = link(say("retry"), () => chat.sendMessage(text, attachments, client_id));
    const remove = link(say("dismiss"), () => outbox.remove(client_id));
    return element("span", "failure", `${say("notSent")} `, retry, " · ", remove);
  });
  const rowFor = rows((item: UnsentMessage) => {
    const attachments = item.frame.attachments.map((file) => attachmentNode(files, file));
    return message({ kind: "visitor", name: null }, item.frame.text, noteFor(item), attachments);
  });

  return () =>
    outbox.messages().map((item) => {
      // The composer says why a message is held.
      const isGoing = !outbox.isAccepted(item.frame.client_id) && !outbox.heldUntil;
      if (!item.failed) setText(noteFor(item), isGoing ? say("sending") : "");
      return rowFor(item);
    });
}

import { useRef } from "react";
import { randomId } from "../api/client";
import type { Conversation } from "../api/types";
import { useSocket } from "../live/live";
import { useSession } from "../session/session";
import { Button } from "../ui/Button";
import { isPlainEnter } from "../ui/keys";
import { Segmented } from "../ui/Segmented";
import { type Outgoing, useDraft } from "./drafts";

const MESSAGE_CHARS = 10_000;
const TYPING_EVERY_MS = 2_000;

export function Composer({
  conversation,
  onSend,
}: {
  conversation: Conversation;
  onSend: (message: Outgoing) => void;
}) {
  const [{ text, note }, update] = useDraft(conversation.id);
  const { member } = useSession();
  const socket = useSocket();
  const input = useRef<HTMLTextAreaElement>(null);
  const lastTyping = useRef(0);
  const excess = [...text].length - MESSAGE_CHARS;
  const sendable = text.trim() !== "" && excess <= 0;

  function type(text: string) {
    update(() => ({ text, note }));
    // The visitor must not learn of a note, even that one is being written.
    if (note || text === "" || Date.now() - lastTyping.current < TYPING_EVERY_MS) return;
    lastTyping.current = Date.now();
    socket.send({ type: "typing", conversation: conversation.id });
  }

  function send() {
    if (!sendable) return;
    onSend({ text: text.trim(), note, client_id: randomId() });
    update(() => ({ text: "", note }));
    input.current?.focus();
  }

  function hint(): string {
    if (note) return "Only your team sees notes.";
    if (conversation.status === "resolved") return "Replying reopens the conversation.";
    if (!conversation.members.some(({ id }) => id === member.id)) return "Replying joins the conversation.";
    return "Shift + Enter starts a new line.";
  }

  return (
    <div className="composer" data-note={note}>
      <textarea
        ref={input}
        rows={2}
        dir="auto"
        aria-label={note ? "Private note" : "Reply"}
        placeholder={note ? "Write a note for your team…" : "Write a reply…"}
        value={text}
        onChange={(event) => type(event.target.value)}
        onKeyDown={(event) => {
          if (!isPlainEnter(event)) return;
          event.preventDefault();
          send();
        }}
      />
      <div className="composer-actions">
        <Segmented
          label="Kind of message"
          options={{ reply: "Reply", note: "Note" }}
          value={note ? "note" : "reply"}
          onChange={(kind) => {
            update(() => ({ text, note: kind === "note" }));
            input.current?.focus();
          }}
        />
        {excess > 0 ? (
          <p className="composer-excess" role="alert">
            {excess.toLocaleString()} over the limit of {MESSAGE_CHARS.toLocaleString()} characters.
          </p>
        ) : (
          <p className="hint truncate wide-only">{hint()}</p>
        )}
        <Button look="primary" disabled={!sendable} onClick={send}>
          {note ? "Add note" : "Send"}
        </Button>
      </div>
    </div>
  );
}

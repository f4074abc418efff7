import "./composer.css";
import { useQuery } from "@tanstack/react-query";
import { Lock, Paperclip, Reply, Zap } from "lucide-react";
import { type ClipboardEvent, type DragEvent, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Conversation } from "../api/types";
import { useCommands } from "../commands/commands";
import { replyRouteQuery } from "../follow-up/queries";
import { RouteLine } from "../follow-up/RouteLine";
import { useSocket } from "../live/live";
import { useMentioning } from "../mentions/useMentioning";
import { useSend } from "../sending/acts";
import { useSession } from "../session/session";
import { useHasSuggestions } from "../suggestions/answers";
import { SuggestionButtons } from "../suggestions/Buttons";
import { SuggestionCards } from "../suggestions/Cards";
import { TranslatedReply } from "../suggestions/TranslatedReply";
import { useReplyTranslation } from "../suggestions/translation";
import { Button } from "../ui/Button";
import { isPlainEnter } from "../ui/keys";
import { Segmented } from "../ui/Segmented";
import { DraftAttachment } from "./Attachments";
import { type Draft, useDraft } from "./drafts";
import { InsertPicker } from "./InsertPicker";
import { NewerConversation } from "./NewerConversation";
import { useUploads } from "./uploads";

const MESSAGE_CHARS = 10_000;
const TYPING_EVERY_MS = 2_000;

/** A phone's keyboard has no Shift + Enter, and its Enter is easily hit by mistake. */
const hasTouchKeyboard = () => matchMedia("(pointer: coarse) and (width < 760px)").matches;

interface ComposerProps {
  conversation: Conversation;
  onSent: () => void;
  /** Brings the composer into view where the window shows one pane at a time. */
  onReveal: () => void;
}

export function Composer({ conversation, onSent, onReveal }: ComposerProps) {
  const [draft, update] = useDraft(conversation.id);
  const { writing } = draft;
  const [text, note] = [draft[writing], writing === "note"];
  const files = note ? [] : draft.files;
  const sendAct = useSend(conversation.id);
  const uploads = useUploads(conversation.id);
  const { member } = useSession();
  const socket = useSocket();
  const input = useRef<HTMLTextAreaElement>(null);
  const fileInput = useRef<HTMLInputElement>(null);
  const lastTyping = useRef(0);
  const [inserting, setInserting] = useState(false);
  const excess = [...text].length - MESSAGE_CHARS;
  const routeId = useId();
  const hasSuggestions = useHasSuggestions(conversation.site);
  const translation = useReplyTranslation(conversation.id);
  const mentioning = useMentioning({ site: conversation.site, text, isNote: note, replace });
  // Someone who has answered an old chat's mail still gets replies there.
  const answersMail =
    useQuery(replyRouteQuery(conversation.id)).data?.sent?.when === "at_once" && conversation.channel === "widget";
  const isOutdated = !note && conversation.superseded && !conversation.merged && !answersMail;
  const isHeldUp = uploads.hasFailed || isOutdated || (!note && translation.busy);
  const sendable = (text.trim() !== "" || files.length > 0) && excess <= 0 && !isHeldUp;

  function focus() {
    flushSync(onReveal);
    input.current?.focus();
  }

  function write(writing: Draft["writing"]) {
    flushSync(() => update((draft) => ({ ...draft, writing })));
    focus();
  }

  function type(typed: string) {
    update((draft) => ({ ...draft, [writing]: typed }));
    if (typed === "/" && text === "") return setInserting(true);
    // The visitor must not learn of a note, even that one is being written.
    if (note || typed === "" || Date.now() - lastTyping.current < TYPING_EVERY_MS) return;
    lastTyping.current = Date.now();
    socket.send({ type: "typing", conversation: conversation.id });
  }

  function insert(piece: string) {
    focus();
    if (text === "/") input.current?.select();
    // Unlike setting the value, this goes to the caret and can be undone.
    document.execCommand("insertText", false, piece);
  }

  function replace(from: number, to: number, piece: string) {
    input.current?.setSelectionRange(from, to);
    insert(piece);
  }

  function add(to: Draft["writing"], piece: string) {
    update((draft) => ({ ...draft, [to]: [draft[to].trim(), piece].filter(Boolean).join("\n\n") }));
    write(to);
  }

  function send() {
    if (!sendable) return;
    const act = sendAct({ kind: "message", text: text.trim(), note, files }, { replaces: draft.takenBack?.[writing] });
    if (!note) translation.noteSent(act.id);
    const takenBack = draft.takenBack && { ...draft.takenBack, [writing]: undefined };
    update((draft) => ({ ...draft, takenBack, [writing]: "", files: note ? draft.files : [] }));
    onSent();
    uploads.dismissProblems();
    input.current?.focus();
  }

  function paste(event: ClipboardEvent) {
    // Office programs put a picture of the copied text beside the text.
    if (event.clipboardData.files.length === 0 || event.clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    uploads.add(event.clipboardData.files);
  }

  function drag(event: DragEvent) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") uploads.add(event.dataTransfer.files);
  }

  const chooseFiles = () => fileInput.current?.click();
  const group = "Write";
  useCommands([
    { group, label: "Reply", icon: Reply, keys: "R", run: () => write("reply") },
    { group, label: "Write a private note", icon: Lock, keys: "N", run: () => write("note") },
    { group, label: "Insert a canned reply or an article", icon: Zap, keys: "I", run: () => setInserting(true) },
    uploads.offered && { group, label: "Attach files", icon: Paperclip, run: chooseFiles },
  ]);

  function hint(): string {
    if (note) return "Only your team sees notes.";
    if (conversation.merged) return "Your reply goes to the visitor's current conversation.";
    if (isOutdated) return "";
    if (conversation.status === "resolved") return "Replying reopens the conversation.";
    if (conversation.with_ai) return "Replying takes over from the flow.";
    if (!conversation.members.some(({ id }) => id === member.id)) return "Replying joins the conversation.";
    return "Shift + Enter starts a new line.";
  }

  return (
    <>
      {hasSuggestions && <SuggestionCards conversation={conversation} onWrite={add} />}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the Attach button does what a drop does */}
      <div className="composer" data-note={note} onDragOver={drag} onDrop={drag}>
        {isOutdated && <NewerConversation conversation={conversation} />}
        {!isOutdated && !note && <RouteLine id={routeId} conversation={conversation} />}
        {mentioning.list}
        <textarea
          // Undo must not bring the one's text into the other.
          key={writing}
          ref={input}
          {...mentioning.field}
          rows={2}
          dir="auto"
          aria-label={note ? "Private note" : "Reply"}
          aria-describedby={note || isOutdated ? undefined : routeId}
          placeholder={
            note
              ? "Write a note, with @ to tell a colleague…"
              : isOutdated
                ? ""
                : "Write a reply, or type / to insert one…"
          }
          value={text}
          readOnly={isOutdated}
          onChange={(event) => type(event.target.value)}
          onPaste={paste}
          onKeyDown={(event) => {
            if (mentioning.takesKey(event)) return;
            if (event.key === "Escape" && !event.nativeEvent.isComposing) event.currentTarget.blur();
            if (!isPlainEnter(event) || hasTouchKeyboard()) return;
            event.preventDefault();
            send();
          }}
        />
        {mentioning.misplaced && (
          <p className="composer-caution" role="status">
            The visitor reads this. To tell {mentioning.misplaced}, write a note.
          </p>
        )}
        {!note && <TranslatedReply translation={translation} isEmpty={text === ""} />}
        {files.length > 0 && (
          <ul className="attachments" aria-label="Files to send">
            {files.map((file) => (
              <DraftAttachment
                key={file.id}
                file={file}
                onRemove={() =>
                  update((draft) => ({ ...draft, files: draft.files.filter(({ id }) => id !== file.id) }))
                }
              />
            ))}
          </ul>
        )}
        {(excess > 0 || uploads.problems.length > 0) && (
          <p className="composer-problem" role="alert">
            {excess > 0
              ? `${excess.toLocaleString()} over the limit of ${MESSAGE_CHARS.toLocaleString()} characters.`
              : uploads.problems.join(" ")}
          </p>
        )}
        <div className="composer-actions">
          <Segmented
            label="Kind of message"
            options={{ reply: "Reply", note: "Note" }}
            value={writing}
            onChange={write}
          />
          <Button
            look="quiet"
            icon={Zap}
            aria-label="Insert a canned reply or an article"
            onClick={() => setInserting(true)}
          />
          {uploads.offered && <Button look="quiet" icon={Paperclip} aria-label="Attach files" onClick={chooseFiles} />}
          {hasSuggestions && (
            <SuggestionButtons
              conversation={conversation.id}
              translation={!note && text.trim() ? translation : undefined}
              onReveal={onReveal}
            />
          )}
          <input
            ref={fileInput}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              uploads.add(target.files);
              target.value = "";
            }}
          />
          <p className="hint wide-only">{hint()}</p>
          <Button look="primary" disabled={!sendable} onClick={send}>
            {note ? "Add note" : "Send"}
          </Button>
        </div>
        {inserting && <InsertPicker site={conversation.site} onInsert={insert} onClose={() => setInserting(false)} />}
      </div>
    </>
  );
}

import "./thread.css";
import { ArrowDown } from "lucide-react";
import { Fragment } from "react";
import { useSearchParams } from "wouter";
import type { Conversation, Entry } from "../api/types";
import { Composer } from "../composer/Composer";
import { useDraft, useOutbox } from "../composer/drafts";
import { Button } from "../ui/Button";
import { dayLabel } from "../ui/time";
import { isSame, useActivity } from "./activity";
import { Bubble, EntryView, OutgoingView } from "./EntryView";
import { useFollowEnd } from "./followEnd";
import { useMarkRead } from "./looking";
import { authorName } from "./people";

const SAME_TURN_MS = 5 * 60_000;

interface ThreadProps {
  conversation: Conversation;
  entries: Entry[];
  onReveal: () => void;
}

export function Thread({ conversation, entries, onReveal }: ThreadProps) {
  const { id, visitor } = conversation;
  const { typing, partial } = useActivity(id, entries);
  const outbox = useOutbox(id, entries);
  const [, updateDraft] = useDraft(id);
  const found = Number(useSearchParams()[0].get("entry"));
  const { scroller, atEnd, scrollToEnd } = useFollowEnd(`[data-seq="${found}"]`);
  useMarkRead(conversation, entries, atEnd);

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section className="thread-scroll" ref={scroller} tabIndex={0} aria-label="Entries">
        <div className="thread-content">
          <div role="log" aria-label="Messages and calls">
            {entries.map((entry, index) => {
              const previous = entries[index - 1];
              const day = dayLabel(entry.created_at);
              const newDay = !previous || dayLabel(previous.created_at) !== day;
              return (
                <Fragment key={entry.seq}>
                  {newDay && <p className="thread-day">{day}</p>}
                  <EntryView
                    entry={entry}
                    visitor={visitor}
                    found={entry.seq === found}
                    continues={!newDay && continuesTurn(previous, entry)}
                  />
                </Fragment>
              );
            })}
          </div>
          {outbox.messages.map((message) => (
            <OutgoingView
              key={message.client_id}
              message={message}
              onRetry={() => outbox.send(message)}
              onEdit={() => {
                outbox.discard(message);
                updateDraft(({ text, note, attachments }) => ({
                  attachments: [...message.attachments, ...attachments],
                  text: [message.text, text].filter(Boolean).join("\n"),
                  // Text that was private stays private.
                  note: message.note || (note && text !== ""),
                }));
              }}
            />
          ))}
          {partial && (
            <div className="entry" data-side="team" aria-busy>
              <p className="entry-byline">{authorName(partial.author, visitor)} is writing…</p>
              <Bubble author={partial.author.kind} text={partial.text} />
            </div>
          )}
        </div>
      </section>
      <div className="thread-foot">
        {!atEnd && (
          <Button className="thread-latest" small icon={ArrowDown} onClick={scrollToEnd}>
            Latest
          </Button>
        )}
        <p className="thread-typing hint truncate" role="status">
          {typing.length > 0 &&
            `${typing.map((author) => authorName(author, visitor)).join(", ")} ${typing.length > 1 ? "are" : "is"} typing…`}
        </p>
        <Composer
          conversation={conversation}
          onReveal={onReveal}
          onSend={(message) => {
            outbox.send(message);
            scrollToEnd();
          }}
        />
      </div>
    </>
  );
}

function continuesTurn(previous: Entry, entry: Entry): boolean {
  return (
    entry.kind !== "call" &&
    previous.kind === entry.kind &&
    previous.run === entry.run &&
    isSame(previous.author, entry.author) &&
    Date.parse(entry.created_at) - Date.parse(previous.created_at) < SAME_TURN_MS
  );
}

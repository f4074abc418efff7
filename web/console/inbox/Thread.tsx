import "./thread.css";
import { ArrowDown } from "lucide-react";
import { Fragment } from "react";
import type { Conversation, Entry } from "../api/types";
import { Button } from "../ui/Button";
import { dayLabel } from "../ui/time";
import { isSame, useActivity } from "./activity";
import { Composer } from "./Composer";
import { useDraft, useOutbox } from "./drafts";
import { Bubble, EntryView, OutgoingView } from "./EntryView";
import { useFollowEnd } from "./followEnd";
import { authorName } from "./people";

const SAME_TURN_MS = 5 * 60_000;

export function Thread({ conversation, entries }: { conversation: Conversation; entries: Entry[] }) {
  const { id, visitor } = conversation;
  const { typing, partial } = useActivity(id, entries);
  const outbox = useOutbox(id, entries);
  const [, updateDraft] = useDraft(id);
  const { scroller, atEnd, scrollToEnd } = useFollowEnd();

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
                  <EntryView entry={entry} visitor={visitor} continues={!newDay && continuesTurn(previous, entry)} />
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
                updateDraft(({ text, note }) => ({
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
    isSame(previous.author, entry.author) &&
    Date.parse(entry.created_at) - Date.parse(previous.created_at) < SAME_TURN_MS
  );
}

import "./thread.css";
import { ArrowDown } from "lucide-react";
import { Fragment } from "react";
import { useSearchParams } from "wouter";
import { useHistoryState } from "wouter/use-browser-location";
import type { Conversation, Entry } from "../api/types";
import { Composer } from "../composer/Composer";
import { isStep, withoutRereads } from "../page/steps";
import { Button } from "../ui/Button";
import { useInView } from "../ui/inView";
import { dayLabel } from "../ui/time";
import { isSame, useActivity } from "./activity";
import { Bubble, EntryView } from "./EntryView";
import { useFollowEnd } from "./followEnd";
import { useMarkRead, useOutcomesSeen } from "./looking";
import { Outgoing } from "./Outgoing";
import { authorName } from "./people";
import { withoutEarlierRatings } from "./ratings";

const SAME_TURN_MS = 5 * 60_000;
const SAME_WRITE_MS = 60_000;

interface ThreadProps {
  conversation: Conversation;
  entries: Entry[];
  onReveal: () => void;
}

export function Thread({ conversation, entries, onReveal }: ThreadProps) {
  const { id, visitor } = conversation;
  const { typing, partial } = useActivity(id, entries);
  const [params] = useSearchParams();
  const found = Number(params.get("entry") ?? entries.find(({ call }) => call?.id === params.get("call"))?.seq);
  const { scroller, atEnd, scrollToEnd } = useFollowEnd(`[data-seq="${found}"]`, useHistoryState());
  const [foot, inView] = useInView();
  useMarkRead(conversation, entries, atEnd && inView);
  useOutcomesSeen(id);

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section className="thread-scroll" ref={scroller} tabIndex={0} aria-label="Entries">
        <div className="thread-content">
          <div role="log" aria-label="Messages and calls">
            {withoutEarlierRatings(withoutRereads(entries)).map((entry, index, shown) => {
              const previous = shown[index - 1];
              const day = dayLabel(entry.created_at);
              const newDay = !previous || dayLabel(previous.created_at) !== day;
              return (
                <Fragment key={entry.seq}>
                  {newDay && <p className="thread-day">{day}</p>}
                  <EntryView
                    entry={entry}
                    visitor={visitor}
                    found={entry.seq === found}
                    endsMerge={!!previous && endsMerge(previous, entry)}
                    continues={!newDay && continuesTurn(previous, entry)}
                  />
                </Fragment>
              );
            })}
          </div>
          <Outgoing conversation={id} entries={entries} />
          {partial && (
            <div className="entry" data-side="team" aria-busy>
              <p className="entry-byline">{authorName(partial.author, visitor)} is writing…</p>
              <Bubble author={partial.author.kind} text={partial.text} />
            </div>
          )}
        </div>
      </section>
      <div className="thread-foot" ref={foot}>
        {!atEnd && (
          <Button className="thread-latest" small icon={ArrowDown} onClick={scrollToEnd}>
            Latest
          </Button>
        )}
        <p className="thread-typing hint truncate" role="status">
          {typing.length > 0 &&
            `${typing.map((author) => authorName(author, visitor)).join(", ")} ${typing.length > 1 ? "are" : "is"} typing…`}
        </p>
        <Composer conversation={conversation} onReveal={onReveal} onSent={scrollToEnd} />
      </div>
    </>
  );
}

/** A merge leaves a note and resolves in one write. An idle conversation is resolved minutes after its last note. */
function endsMerge(previous: Entry, entry: Entry): boolean {
  return (
    entry.event?.type === "resolved" &&
    entry.author.kind === "system" &&
    previous.kind === "note" &&
    Date.parse(entry.created_at) - Date.parse(previous.created_at) < SAME_WRITE_MS
  );
}

function continuesTurn(previous: Entry, entry: Entry): boolean {
  return (
    (entry.kind !== "call" || (isStep(previous) && isStep(entry))) &&
    previous.kind === entry.kind &&
    previous.run === entry.run &&
    previous.mail?.address === entry.mail?.address &&
    isSame(previous.author, entry.author) &&
    Date.parse(entry.created_at) - Date.parse(previous.created_at) < SAME_TURN_MS
  );
}

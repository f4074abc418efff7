import "./suggestions.css";
import { useQuery } from "@tanstack/react-query";
import { BookOpen, ScrollText, Sparkles } from "lucide-react";
import type { ArticleSummary, Conversation, Entry } from "../api/types";
import type { Draft } from "../composer/drafts";
import { entriesQuery } from "../inbox/queries";
import { useSession } from "../session/session";
import { Button } from "../ui/Button";
import { Card } from "./Card";
import { ProposedCall } from "./ProposedCall";
import { useSuggestion, useSummary } from "./requests";
import { Translatable } from "./Translatable";

/** A shorter thread is quicker to read than to summarise. */
const SUMMARY_FROM_MESSAGES = 4;

interface CardsProps {
  conversation: Conversation;
  /** Adds to what the composer holds. It sends nothing. */
  onWrite: (writing: Draft["writing"], text: string) => void;
}

/** The summary and the suggestion that the member has asked for, above the composer. */
export function SuggestionCards({ conversation, onWrite }: CardsProps) {
  const { id, members, status } = conversation;
  const { member } = useSession();
  // The thread keeps this query fresh.
  const entries = useQuery({ ...entriesQuery(id), refetchOnMount: false }).data ?? [];
  const [summary, suggestion] = [useSummary(id), useSuggestion(id)];
  const isOld = (answer?: { seen: number }) => !!answer && entries.some((one) => one.seq > answer.seen && isNews(one));
  const mayTakeOver =
    status !== "resolved" &&
    !members.some(({ id }) => id === member.id) &&
    entries.filter(({ kind }) => kind === "message").length >= SUMMARY_FROM_MESSAGES;
  const { answer } = suggestion;
  const links = [...new Set(answer?.sources.flatMap(({ url }) => url ?? []))];

  function takeReply(...parts: string[]) {
    suggestion.dropReply();
    onWrite("reply", parts.join("\n\n"));
  }

  function takeSummary(text: string) {
    summary.dismiss();
    onWrite("note", text);
  }

  return (
    <div className="suggestions">
      {mayTakeOver && !summary.answer && !summary.busy && !summary.problem && (
        <Button look="quiet" small icon={ScrollText} onClick={summary.ask}>
          Summarise before you take over
        </Button>
      )}
      <Card title="Summary" icon={ScrollText} again="Summarise again" isOld={isOld(summary.answer)} request={summary}>
        {summary.answer && (
          <>
            <p className="suggestion-text" dir="auto">
              {summary.answer.text}
            </p>
            <div className="suggestion-actions">
              <Button small onClick={() => takeSummary(summary.answer?.text ?? "")}>
                Put in a note
              </Button>
            </div>
          </>
        )}
      </Card>
      <Card title="Suggestion" icon={Sparkles} again="Suggest again" isOld={isOld(answer)} request={suggestion}>
        {answer?.reply && (
          <>
            <Translatable
              conversation={id}
              name={`translation.${answer.id}`}
              original={{ text: answer.reply }}
              text={answer.reply}
            >
              {(text) => (
                <p className="suggestion-text" dir="auto">
                  {text}
                </p>
              )}
            </Translatable>
            <div className="suggestion-actions">
              <Button small onClick={() => takeReply(answer.reply ?? "")}>
                Use this reply
              </Button>
              {links.length > 0 && (
                <Button small look="quiet" onClick={() => takeReply(answer.reply ?? "", links.join("\n"))}>
                  Use with {links.length > 1 ? "links" : "link"}
                </Button>
              )}
              <Sources sources={answer.sources} />
            </div>
          </>
        )}
        {answer?.calls.map((call, index) => {
          const callId = `${answer.id}-${index}`;
          return <ProposedCall key={callId} id={callId} conversation={conversation} proposed={call} />;
        })}
      </Card>
    </div>
  );
}

const isNews = ({ kind, author, call }: Entry) =>
  call ? call.status !== "pending" : kind === "message" && author.kind === "visitor";

function Sources({ sources }: { sources: ArticleSummary[] }) {
  if (sources.length === 0) return null;
  return (
    <ul className="suggestion-sources" aria-label="Sources">
      {sources.map(({ id, title, url }) => (
        <li key={id}>
          <BookOpen />
          {url ? (
            <a className="truncate" href={url} target="_blank" rel="noreferrer">
              {title}
            </a>
          ) : (
            <span className="truncate">{title}</span>
          )}
        </li>
      ))}
    </ul>
  );
}

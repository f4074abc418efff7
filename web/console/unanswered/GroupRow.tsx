import { BookPlus, Check, ChevronRight, FlaskConical, Undo2 } from "lucide-react";
import { useId, useState } from "react";
import { Link } from "wouter";
import type { Site, UnansweredCause, UnansweredGroup, UnansweredQuestion } from "../api/types";
import { useIsAdmin } from "../session/session";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { useSubmit } from "../ui/Form";
import { Failure } from "../ui/states";
import { Time } from "../ui/time";
import { setDismissed } from "./queries";
import { CAUSES, counted, oldestOf, placeOf } from "./words";

export type Task = { kind: "article"; group: UnansweredGroup } | { kind: "scenario"; question: UnansweredQuestion };

const QUESTIONS_AT_ONCE = 10;

interface Props {
  site: Site;
  group: UnansweredGroup;
  dismissed: boolean;
  onTask: (task: Task) => void;
}

export function GroupRow({ site, group, dismissed, onTask }: Props) {
  const { questions } = group;
  const isAdmin = useIsAdmin();
  const titleId = useId();
  const [shown, setShown] = useState(0);
  const moving = useSubmit(() => setDismissed(site.key, group, !dismissed));
  const typical = questions.find(({ text }) => text === group.question) ?? oldestOf(group);
  return (
    <li className="unanswered-group" aria-labelledby={titleId}>
      <button
        type="button"
        className="unanswered-summary"
        aria-expanded={shown > 0}
        onClick={() => setShown(shown > 0 ? 0 : QUESTIONS_AT_ONCE)}
      >
        <ChevronRight />
        <strong id={titleId} className="unanswered-text" dir="auto">
          {group.question}
        </strong>
        <span className="unanswered-facts hint">
          <span>
            {counted(group.conversations, "conversation")}
            {questions.length > group.conversations && `, ${counted(questions.length, "question")}`}
          </span>
          <Causes questions={questions} />
        </span>
      </button>
      {isAdmin && (
        <div className="unanswered-actions">
          <Button small icon={BookPlus} onClick={() => onTask({ kind: "article", group })}>
            Write article
          </Button>
          <Button small icon={FlaskConical} onClick={() => onTask({ kind: "scenario", question: typical })}>
            Save as a scenario
          </Button>
          <Button
            small
            look="quiet"
            icon={dismissed ? Undo2 : Check}
            busy={moving.busy}
            onClick={() => moving.submit()}
          >
            {dismissed ? "Put back" : "Dismiss"}
          </Button>
        </div>
      )}
      <Failure error={moving.error} />
      {shown > 0 && (
        <ul className="unanswered-questions">
          {questions.slice(0, shown).map((question) => (
            <Question key={placeOf(question)} question={question} />
          ))}
          {questions.length > shown && (
            <li>
              <Button small onClick={() => setShown(shown + 5 * QUESTIONS_AT_ONCE)}>
                Show older ones
              </Button>
            </li>
          )}
        </ul>
      )}
    </li>
  );
}

function Causes({ questions }: { questions: UnansweredQuestion[] }) {
  return (Object.keys(CAUSES) as UnansweredCause[]).map((cause) => {
    const count = questions.filter(({ causes }) => causes.includes(cause)).length;
    return (
      count > 0 && (
        <Badge key={cause} tone={cause === "bad_rating" ? "warning" : "neutral"}>
          {CAUSES[cause]}
          {questions.length > 1 && ` · ${count}`}
        </Badge>
      )
    );
  });
}

function Question({ question }: { question: UnansweredQuestion }) {
  const { conversation, text, asked_at, run, comment, member_answer } = question;
  return (
    <li>
      <p dir="auto">{text}</p>
      {comment && (
        <p className="muted">
          Their comment: <bdi>{comment}</bdi>
        </p>
      )}
      {member_answer && (
        <p className="muted unanswered-text">
          The team answered: <bdi>{member_answer}</bdi>
        </p>
      )}
      <p className="unanswered-facts hint">
        <Time at={asked_at} format="day" />
        <Causes questions={[question]} />
        <Link href={`/inbox/${conversation}`}>Conversation</Link>
        {run && <Link href={`/runs/${run}`}>Run</Link>}
      </p>
    </li>
  );
}

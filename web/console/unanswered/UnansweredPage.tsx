import "./unanswered.css";
import { useQuery } from "@tanstack/react-query";
import { MessageCircleQuestionMark } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import type { Site, UnansweredGroup } from "../api/types";
import { SampleNotice } from "../sample/SampleNotice";
import { SaveScenario } from "../scenarios/SaveScenario";
import { Button } from "../ui/Button";
import { Column } from "../ui/Column";
import { PageHeader } from "../ui/PageHeader";
import { Segmented } from "../ui/Segmented";
import { Empty, Loaded, Notice } from "../ui/states";
import { GroupRow, type Task } from "./GroupRow";
import { MissingArticle } from "./MissingArticle";
import { unansweredQuery } from "./queries";
import { oldestOf, placeOf } from "./words";

const PERIODS = [7, 30, 90, 365];
const USUAL_DAYS = 30;
const GROUPS_AT_ONCE = 50;

export default function UnansweredPage({ site }: { site: Site }) {
  // In the address, so that they are still there on the way back from a conversation.
  const [params, setParams] = useSearchParams();
  const days = PERIODS.find((days) => String(days) === params.get("days")) ?? USUAL_DAYS;
  const view = params.get("view") === "dismissed" ? "dismissed" : "open";
  const choose = (changed: Record<string, string>) =>
    setParams({ days: String(days), view, ...changed }, { replace: true });
  const query = useQuery(unansweredQuery(site.key, days, view === "dismissed"));
  // Here and not in its row, which goes when a colleague dismisses it or the groups change.
  const [task, setTask] = useState<Task>();
  const close = () => setTask(undefined);

  return (
    <Column>
      <div className="unanswered">
        <PageHeader
          title="Unanswered questions"
          lead="What the AI agent could not answer, with the most frequent first."
        >
          <Segmented
            label="Questions"
            options={{ open: "Open", dismissed: "Dismissed" }}
            value={view}
            onChange={(view) => choose({ view })}
          />
          <select
            className="input"
            aria-label="Period"
            value={days}
            onChange={({ target }) => choose({ days: target.value })}
          >
            {PERIODS.map((days) => (
              <option key={days} value={days}>
                Last {days} days
              </option>
            ))}
          </select>
        </PageHeader>
        <SampleNotice site={site} />
        {query.data?.is_cut && <Notice>This period has too many to read at once, so these are its newest.</Notice>}
        <div className="card">
          <Loaded query={query}>
            {({ items }) =>
              items.length > 0 ? (
                <Groups site={site} groups={items} dismissed={view === "dismissed"} onTask={setTask} />
              ) : (
                <Nothing dismissed={view === "dismissed"} />
              )
            }
          </Loaded>
        </div>
      </div>
      {task?.kind === "article" && <MissingArticle site={site} group={task.group} onClose={close} />}
      {task?.kind === "scenario" && (
        <SaveScenario conversation={task.question.conversation} message={task.question.seq} onClose={close} />
      )}
    </Column>
  );
}

interface GroupsProps {
  site: Site;
  groups: UnansweredGroup[];
  dismissed: boolean;
  onTask: (task: Task) => void;
}

function Groups({ groups, ...rest }: GroupsProps) {
  const [shown, setShown] = useState(GROUPS_AT_ONCE);
  return (
    <>
      <ol aria-label="Unanswered questions">
        {groups.slice(0, shown).map((group) => (
          <GroupRow key={placeOf(oldestOf(group))} group={group} {...rest} />
        ))}
      </ol>
      {groups.length > shown && (
        <div className="load-more">
          <Button onClick={() => setShown(shown + GROUPS_AT_ONCE)}>Show more</Button>
        </div>
      )}
    </>
  );
}

function Nothing({ dismissed }: { dismissed: boolean }) {
  return (
    <Empty icon={MessageCircleQuestionMark} title={`Nothing ${dismissed ? "dismissed" : "unanswered"} in this period`}>
      {dismissed
        ? "Questions move here when you dismiss them or write their article."
        : "A question is listed when the AI agent finds no article, says that it does not know, asks for a person, or is rated unhelpful."}
    </Empty>
  );
}

import { useQuery } from "@tanstack/react-query";
import type { Entry } from "../../api/types";
import { StatusBadge } from "../../calls/status";
import { useActivity } from "../../inbox/activity";
import { Bubble } from "../../inbox/EntryView";
import { useFollowEnd } from "../../inbox/followEnd";
import { useLookers } from "../../inbox/looking";
import { entriesQuery } from "../../inbox/queries";
import { Button } from "../../ui/Button";
import { Failure, Notice } from "../../ui/states";
import { edgeFrom, type Flow, type FlowNode, findNode } from "../model/flow";
import type { Test } from "./useTest";

interface TestThreadProps {
  flow: Flow;
  test: Test;
  conversation: string;
  /** Without it, buttons are pressed in the page. */
  onAnswer?: (text: string) => void;
}

export function TestThread({ flow, test, conversation, onAnswer }: TestThreadProps) {
  const { data: entries = [], error } = useQuery(entriesQuery(conversation));
  const { scroller } = useFollowEnd();
  // The server streams a reply only to a console that says it is looking.
  useLookers(conversation);
  const { partial } = useActivity(conversation, entries);
  const newest = test.runs[0];
  const buttons = newest?.status === "waiting" ? entries.findLast(({ kind }) => kind === "message")?.buttons : [];
  const ignored = ignoredEvent(flow, entries.at(-1));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section className="flow-test-thread" role="log" aria-label="Test conversation" tabIndex={0} ref={scroller}>
      <div>
        {entries.map((entry) => (
          <TestEntry key={entry.seq} entry={entry} onShow={test.showRun} />
        ))}
        {newest?.status === "running" && (
          <div className="flow-test-writing" aria-busy>
            {partial && <Bubble author="ai" text={partial.text} />}
            <p className="hint">{partial ? "Still writing…" : "Running…"}</p>
          </div>
        )}
        {ignored && <Notice tone="warning">No start node takes the event “{ignored}”, so nothing runs.</Notice>}
        <div className="flow-buttons">
          {[...new Set(buttons)].map((button) => (
            <Button key={button} small disabled={!onAnswer} onClick={() => onAnswer?.(button)}>
              {button}
            </Button>
          ))}
        </div>
        {newest && !test.trace && (
          <Button look="quiet" small onClick={() => test.showRun(newest.id)}>
            Show the trace
          </Button>
        )}
        <Failure error={error} />
      </div>
    </section>
  );
}

/** The name of the event that the thread ends in, if the flow ignores it. A message is never ignored. */
function ignoredEvent(flow: Flow, last: Entry | undefined): string | undefined {
  if (last?.event?.type !== "page") return undefined;
  const { name } = last.event;
  const takes = ({ id, on, event }: FlowNode) =>
    on === "page_event"
      ? (event ?? name) === name
      : on === "message" && findNode(flow, edgeFrom(flow, id, null)?.to)?.type === "ai_agent";
  return flow.nodes.some(takes) ? undefined : name;
}

function TestEntry({ entry, onShow }: { entry: Entry; onShow: (run: string) => void }) {
  const { author, text, call, event } = entry;
  if (call) {
    return (
      <button type="button" className="flow-test-call" onClick={() => call.run && onShow(call.run)}>
        {call.summary === null ? (
          <code className="truncate">{call.name}</code>
        ) : (
          <bdi className="truncate">{call.summary}</bdi>
        )}{" "}
        <StatusBadge call={call} />
      </button>
    );
  }
  if (event?.type === "page") return <p className="hint">The page sent the event “{event.name}”.</p>;
  if (event?.type === "handed_off") return <p className="hint">Handed to the team: {event.reason}</p>;
  if (event?.type === "handoff_postponed") return <p className="hint">Nobody is available: {event.reason}</p>;
  return text !== null && <Bubble author={author.kind} text={text} />;
}

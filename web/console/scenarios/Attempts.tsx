import { useQuery } from "@tanstack/react-query";
import { Check, ListTree, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { Prose } from "../catalogue/Prose";
import { traceQuery } from "../flows/queries";
import { TraceView } from "../flows/trace/TraceView";
import { Bubble } from "../inbox/EntryView";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Loaded, Notice } from "../ui/states";
import { type Attempt, attemptsQuery } from "./queries";
import { spent } from "./RunProgress";

interface AttemptsProps {
  site: string;
  run: string;
  scenario: string;
  /** Otherwise there is only a link to the trace. */
  withTrace?: boolean;
}

/** What happened when one run played one scenario. It opens on the draft's first failure. */
export function Attempts({ site, run, scenario, withTrace }: AttemptsProps) {
  const [picked, pick] = useState<string>();
  return (
    <Loaded query={useQuery(attemptsQuery(site, run, scenario))}>
      {(attempts) => {
        const nameOf = namer(attempts);
        const shown =
          attempts.find((attempt) => nameOf(attempt) === picked) ??
          attempts.find(({ passed, is_live }) => !passed && !is_live) ??
          attempts[0];
        if (!shown) return <p className="muted">This result is no longer kept.</p>;
        return (
          <div className="scenario-attempt">
            {attempts.length > 1 && (
              <fieldset className="flow-buttons" aria-label="Attempts">
                {attempts.map((attempt) => (
                  <Button
                    key={nameOf(attempt)}
                    small
                    aria-pressed={attempt === shown}
                    onClick={() => pick(nameOf(attempt))}
                  >
                    <Mark passed={attempt.passed} /> {nameOf(attempt)}
                  </Button>
                ))}
              </fieldset>
            )}
            <AttemptView key={nameOf(shown)} attempt={shown} withTrace={withTrace} />
          </div>
        );
      }}
    </Loaded>
  );
}

function namer(attempts: Attempt[]) {
  const [compares, repeats] = [attempts.some(({ is_live }) => is_live), attempts.some(({ number }) => number > 1)];
  return ({ is_live, number }: Attempt) => {
    const flow = compares ? (is_live ? "Live" : "Draft") : "Attempt";
    return repeats ? `${flow} ${number}` : flow;
  };
}

function Mark({ passed }: { passed: boolean }) {
  return (
    <span
      className="scenario-mark"
      data-tone={passed ? "success" : "danger"}
      role="img"
      aria-label={passed ? "Passed" : "Failed"}
    >
      {passed ? <Check /> : <X />}
    </span>
  );
}

function AttemptView({ attempt, withTrace }: { attempt: Attempt; withTrace?: boolean }) {
  const { checks, thread, notes, runs } = attempt;
  const [run, setRun] = useState(runs.at(-1));
  return (
    <>
      {notes.map((note) => (
        <Notice key={note} tone="warning">
          <Prose text={note} />
        </Notice>
      ))}
      <div className="scenario-columns">
        <section aria-label="Expectations">
          <h3 className="field-label">Expectations</h3>
          {checks.length === 0 && <p className="muted">It has none, so it passes unless the flow fails.</p>}
          <ul className="scenario-checks">
            {checks
              .toSorted((a, b) => Number(a.passed) - Number(b.passed))
              .map(({ passed, expected, happened, model_judged }, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: an attempt never changes
                <li key={index}>
                  <Mark passed={passed} />
                  <div>
                    <p>
                      <Prose text={expected} /> {model_judged && <Badge tone="accent">Model-judged</Badge>}
                    </p>
                    <p className="muted">
                      <Prose text={happened} />
                    </p>
                  </div>
                </li>
              ))}
          </ul>
        </section>
        <section aria-label="Conversation" className="scenario-thread">
          <h3 className="field-label">Conversation</h3>
          {thread.map((line, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: an attempt never changes
            <Line key={index} line={line} />
          ))}
        </section>
      </div>
      <div className="scenario-foot">
        <span className="hint">{spent(attempt)}</span>
        {runs.length > 1 && (
          <select className="input" aria-label="Trace of" value={run} onChange={({ target }) => setRun(target.value)}>
            {runs.map((id, index) => (
              <option key={id} value={id}>
                Run {index + 1} of {runs.length}
              </option>
            ))}
          </select>
        )}
        {run && (
          <Link className="button small" href={`/runs/${run}`}>
            <ListTree /> {withTrace ? "Open on the flow" : "Open the trace"}
          </Link>
        )}
      </div>
      {withTrace && run && <RunTrace id={run} />}
    </>
  );
}

function Line({ line }: { line: Attempt["thread"][number] }) {
  switch (line.type) {
    case "visitor":
      return <Bubble author="visitor" text={line.text} />;
    case "reply":
      return (
        <>
          <Bubble author="ai" text={line.text} />
          {line.buttons.length > 0 && <p className="hint">Buttons: {line.buttons.join(" · ")}</p>}
        </>
      );
    case "call":
      return (
        <details className="scenario-call">
          <summary>
            <code>{line.name}</code> {!line.ok && <Badge tone="danger">Did not succeed</Badge>}
          </summary>
          <pre>{`${line.arguments}\n→ ${line.outcome}`}</pre>
        </details>
      );
    case "handoff":
      return <p className="hint">Asked for a person: {line.reason}</p>;
  }
}

function RunTrace({ id }: { id: string }) {
  return (
    <div className="card scenario-trace">
      <Loaded query={useQuery(traceQuery(id))}>{(trace) => <TraceView trace={trace} />}</Loaded>
    </div>
  );
}

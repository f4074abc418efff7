import "./trace.css";
import { Pencil } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Trace, TraceStep } from "../../api/types";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { formatDuration } from "../../ui/time";
import { NodeIcon } from "../canvas/NodeIcon";
import { nodeType } from "../model/nodeTypes";
import { failedCalls, isAnswer, mostTellingStep, outcomeOf, type Path, STEP_OUTCOMES } from "./path";
import { FailedCalls, RunBadge, tokens } from "./RunBadge";
import { StepView } from "./StepView";

interface TraceViewProps {
  trace: Trace;
  /** Picking a node on the canvas shows its step. */
  picked?: { path: Path; node: string | undefined };
  onEdit?: (node: string) => void;
  /** For the head of the view. */
  children?: ReactNode;
}

/** A run's steps, and one of them in full. */
export function TraceView({ trace, picked, onEdit, children }: TraceViewProps) {
  // A choice lasts until the run moves on or another node is picked.
  const [moment, node] = [`${trace.id} ${trace.steps.length}`, picked?.node];
  const [choice, setChoice] = useState<{ moment: string; node?: string; step?: number }>({ moment, node });
  if (choice.node !== node) {
    setChoice({ moment, node, step: node === undefined ? choice.step : picked?.path.nodes.get(node)?.step });
  }
  const shown = (choice.moment === moment ? choice.step : undefined) ?? mostTellingStep(trace);
  const step = trace.steps[shown];

  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const row = list.current?.children[shown];
    // Not `scrollIntoView`, which would move the page on a phone.
    if (row instanceof HTMLElement) list.current?.scrollTo({ top: row.offsetTop - list.current.clientHeight / 2 });
  }, [shown]);

  return (
    <section className="trace" aria-label="Trace">
      <header className="trace-head">
        <h2>Trace</h2>
        <RunBadge status={trace.status} unanswered={trace.unanswered} />
        <span className="hint truncate">{tokens(trace)}</span>
        {children}
      </header>
      <ol className="trace-steps" aria-label="Steps" ref={list}>
        {trace.steps.map((step, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: steps are only ever added at the end
          <li key={index}>
            <button
              type="button"
              aria-current={index === shown}
              onClick={() => setChoice({ moment, node, step: index })}
            >
              <StepRow trace={trace} step={step} />
            </button>
          </li>
        ))}
      </ol>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section className="trace-step" aria-label="Step" tabIndex={0} key={shown}>
        {step ? (
          <>
            <div className="trace-step-head">
              <h3>{step.node ? nodeType(step.type).label : "The run"}</h3>
              {step.port !== null && <Badge>Left by {step.port}</Badge>}
              {onEdit && step.node && (
                <Button look="quiet" small icon={Pencil} onClick={() => onEdit(step.node)}>
                  Edit node
                </Button>
              )}
            </div>
            <StepView trace={trace} step={step} />
          </>
        ) : (
          <p className="muted">{trace.error ?? "No node has ended."}</p>
        )}
      </section>
    </section>
  );
}

function StepRow({ trace, step }: { trace: Trace; step: TraceStep }) {
  const outcome = outcomeOf(trace, step);
  const failed = outcome === "ok" ? failedCalls(trace, step) : 0;
  const { label, tone, icon: Icon } = STEP_OUTCOMES[outcome];
  return (
    <>
      <NodeIcon type={step.type} />
      <span className="truncate">
        {step.node || "The run"} {isAnswer(step) && <span className="hint">answered</span>}
      </span>
      <FailedCalls count={failed} />
      <span className="hint">{formatDuration(step.duration_ms)}</span>
      <span className="trace-outcome" data-tone={tone} role="img" aria-label={label}>
        <Icon />
      </span>
    </>
  );
}

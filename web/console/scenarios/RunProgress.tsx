import { tokens } from "../flows/trace/RunBadge";
import { Button } from "../ui/Button";
import { useSubmit } from "../ui/Form";
import { money } from "../ui/money";
import { Failure } from "../ui/states";
import { type ScenarioRun, stopRun } from "./queries";

export function spent({ usage }: Pick<ScenarioRun, "usage">): string {
  const askedNoModel = !tokens(usage) && usage.cost === 0;
  return askedNoModel ? "" : [tokens(usage), `cost ${money(usage.cost)}`].filter(Boolean).join(" · ");
}

/** How far a run has come, and what it has cost. */
export function RunProgress({ site, run }: { site: string; run: ScenarioRun }) {
  const stop = useSubmit(() => stopRun(site, run.id));
  return (
    <div className="scenario-progress">
      <p>
        <strong role="status">
          Running: {run.done} of {run.total} done{run.failed > 0 && `, ${run.failed} failed`}
        </strong>{" "}
        <span className="hint">{spent(run)}</span>
      </p>
      <Button small busy={stop.busy} onClick={() => stop.submit()}>
        Stop
      </Button>
      <progress aria-label="Scenarios run" value={run.done} max={run.total} />
      <Failure error={stop.error} />
    </div>
  );
}

/** Why a run that is over did not come to its end, if it did not. */
export function whyUnfinished({ status, done, total, error }: ScenarioRun): string | undefined {
  if (status === "stopped") return `It was stopped after ${done} of ${total}.`;
  if (status === "interrupted") return `It was cut short after ${done} of ${total}. ${error ?? "The server stopped."}`;
  return undefined;
}

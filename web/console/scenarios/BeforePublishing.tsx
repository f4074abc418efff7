import "./scenarios.css";
import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Play } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { useSubmit } from "../ui/Form";
import { Failure, Loaded, Notice } from "../ui/states";
import { Time } from "../ui/time";
import { Attempts } from "./Attempts";
import { count, OutcomeBadge } from "./OutcomeBadge";
import { type Result, resultsQuery, runsQuery, type ScenarioRun, standingsQuery, startRun } from "./queries";
import { RunProgress, spent, whyUnfinished } from "./RunProgress";

/** More than this many cost too much to be run by opening a dialog. */
const RUN_UNASKED = 25;

interface Props {
  site: string;
  /** Of the draft that is about to be published. */
  revision: number;
  live: number | null;
}

/** What the draft breaks, beside the live version. It never keeps anyone from publishing. */
export function BeforePublishing({ site, revision, live }: Props) {
  const standings = useQuery(standingsQuery(site));
  const runs = useQuery(runsQuery(site));
  const start = useSubmit(() => startRun(site, { with_live: true }));
  const scenarios = standings.data?.length ?? 0;
  const run = runs.data?.find(
    (run) => run.of_all && !run.outdated && run.draft_revision === revision && run.live_version === live,
  );
  // Only what was read since the dialog opened can say that there is no such run.
  const isKnown = standings.isFetchedAfterMount && runs.isFetchedAfterMount && runs.isSuccess;
  const startUnasked = useEffectEvent(() => !run && scenarios > 0 && scenarios <= RUN_UNASKED && start.submit());
  useEffect(() => void (isKnown && startUnasked()), [isKnown]);

  if (scenarios === 0) return <Failure error={standings.error} />;
  const unfinished = run && whyUnfinished(run);
  return (
    <section className="scenarios-publish" aria-label="Scenarios">
      <div className="scenario-foot">
        <h3>Scenarios</h3>
        {run?.status !== "running" && (
          <Button small icon={Play} busy={start.busy} onClick={() => start.submit()}>
            {run ? "Run again" : `Run ${count(scenarios, "scenario")}`}
          </Button>
        )}
      </div>
      <Failure error={start.error ?? runs.error} />
      {!run && (
        <p className="muted">They have not run on this draft{live !== null && " beside the live version"} yet.</p>
      )}
      {run?.status === "running" && <RunProgress site={site} run={run} />}
      {unfinished && <Notice tone="warning">The run did not finish. {unfinished}</Notice>}
      {run && <Comparison key={run.id} site={site} run={run} />}
    </section>
  );
}

const breaks = ({ passed, live }: Result) => !passed && live?.passed === true;
const mends = ({ passed, live }: Result) => passed && live?.passed === false;

function Comparison({ site, run }: { site: string; run: ScenarioRun }) {
  const [open, setOpen] = useState<string>();
  return (
    <Loaded query={useQuery(resultsQuery(site, run.id))}>
      {({ items, status }) => {
        const telling = [
          ...items.filter(breaks),
          ...items.filter((one) => !one.passed && !breaks(one)),
          ...items.filter(mends),
        ];
        return (
          <>
            {status === "done" && <Verdict items={items} live={run.live_version} />}
            {telling.length > 0 && (
              <ul className="card scenarios">
                {telling.map((result) => (
                  <li key={result.scenario} className="scenario">
                    <button
                      type="button"
                      className="scenario-toggle"
                      aria-expanded={result.scenario === open}
                      onClick={() => setOpen(result.scenario === open ? undefined : result.scenario)}
                    >
                      <ChevronRight />
                      <bdi className="scenario-name">{result.name}</bdi>
                      <span className="scenario-badges">
                        {result.model_judged && <Badge tone="accent">Model-judged</Badge>}
                        {result.live && (
                          <span className="hint">
                            Live <OutcomeBadge outcome={result.live} />
                          </span>
                        )}
                        <span className="hint">
                          Draft <OutcomeBadge outcome={result} />
                        </span>
                      </span>
                    </button>
                    {result.scenario === open && (
                      <div className="scenario-body">
                        <Attempts site={site} run={run.id} scenario={result.scenario} />
                      </div>
                    )}
                  </li>
                ))}
              </ul>
            )}
            {status === "done" && (
              <p className="hint">
                Run <Time at={run.created_at} format="moment" />
                {spent(run) && ` · ${spent(run)}`}
              </p>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Verdict({ items, live }: { items: Result[]; live: number | null }) {
  const [broken, mended] = [items.filter(breaks).length, items.filter(mends).length];
  const passed = items.filter(({ passed }) => passed).length;
  const ofLive = items.filter(({ live }) => live?.passed).length;
  const sentences = [
    live !== null && `The draft breaks ${broken > 0 ? count(broken, "scenario") : "no scenario"}.`,
    mended > 0 && `It mends ${mended}.`,
    live === null
      ? `The draft passes ${passed} of ${items.length}.`
      : `It passes ${passed} of ${items.length}, and version ${live} passes ${ofLive}.`,
  ];
  const tone = broken > 0 ? "danger" : passed < items.length ? "warning" : "neutral";
  return <Notice tone={tone}>{sentences.filter(Boolean).join(" ")}</Notice>;
}

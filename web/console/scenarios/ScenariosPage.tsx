import "../flows/flows.css";
import "./scenarios.css";
import { useQuery } from "@tanstack/react-query";
import { FlaskConical, Play, Plus } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "wouter";
import { refresh } from "../api/cache";
import { api, deletion } from "../api/client";
import type { Scenario, Site } from "../api/types";
import { Unsaved } from "../editing/Unsaved";
import { Button } from "../ui/Button";
import { Column } from "../ui/Column";
import { ConfirmDialog } from "../ui/Dialog";
import { useSubmit } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Segmented } from "../ui/Segmented";
import { Empty, Failure, Loaded, Notice } from "../ui/states";
import { Time } from "../ui/time";
import { ImportExport } from "./ImportExport";
import { runsQuery, type ScenarioRun, type Standing, standingsQuery, startRun } from "./queries";
import { RunProgress, spent, whyUnfinished } from "./RunProgress";
import { ScenarioDialog, scenarioDraft } from "./ScenarioDialog";
import { ScenarioRow } from "./ScenarioRow";

export default function ScenariosPage({ site }: { site: Site }) {
  const { key } = site;
  const standings = useQuery(standingsQuery(key));
  const runs = useQuery(runsQuery(key)).data ?? [];
  const [editing, setEditing] = useState<{ scenario?: Pick<Scenario, "id" | "conversation"> }>();
  const [deleting, setDeleting] = useState<Standing>();
  // In the address, so that they are still there on the way back from a trace.
  const [params, setParams] = useSearchParams();
  const [open, onlyFailed] = [params.get("open"), params.has("failed")];
  const start = useSubmit((wanted: Parameters<typeof startRun>[1]) => startRun(key, wanted));
  const running = runs.filter(({ status }) => status === "running");
  const busy = start.busy || running.length > 0;

  function setParam(name: string, value: string | false) {
    const next = new URLSearchParams(params);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  }

  async function remove(id: string) {
    await deletion(api.DELETE("/sites/{key}/scenarios/{id}", { params: { path: { key, id } } }));
    await refresh(["scenarios", key]);
  }

  function list(all: Standing[]) {
    if (all.length === 0) {
      return (
        <div className="card">
          <Empty icon={FlaskConical} title="No scenarios yet">
            Save a conversation from its menu in the inbox, write one here, or import a CSV of questions.
          </Empty>
        </div>
      );
    }
    const failed = all.filter(({ latest }) => latest?.passed === false);
    const shown = onlyFailed && failed.length > 0 ? failed : all;
    return (
      <>
        <div className="scenarios-summary">
          <Summary all={all} last={running.length > 0 ? undefined : runs[0]} />
          {failed.length > 0 && (
            <Segmented
              label="Show"
              options={{ all: "All", failed: "Failed" }}
              value={onlyFailed ? "failed" : "all"}
              onChange={(value) => setParam("failed", value === "failed" && "1")}
            />
          )}
        </div>
        <ul className="card scenarios" aria-label="Scenarios">
          {shown.map((standing) => (
            <ScenarioRow
              key={standing.scenario}
              site={key}
              standing={standing}
              open={standing.scenario === open}
              busy={busy}
              onToggle={() => setParam("open", standing.scenario !== open && standing.scenario)}
              onRun={(repeat) => start.submit({ scenarios: [standing.scenario], repeat })}
              onEdit={() => setEditing({ scenario: { id: standing.scenario, conversation: standing.copy_of } })}
              onDelete={() => setDeleting(standing)}
            />
          ))}
        </ul>
      </>
    );
  }

  return (
    <Column>
      <PageHeader
        title="Test scenarios"
        lead="Conversations that your flow must get right. Publishing plays them first."
      >
        <Unsaved draft={scenarioDraft(key)} />
        <Button icon={Plus} onClick={() => setEditing({})}>
          Add scenario
        </Button>
        {Boolean(standings.data?.length) && (
          <Button look="primary" icon={Play} busy={busy} onClick={() => start.submit({})}>
            Run all
          </Button>
        )}
        <ImportExport site={key} />
      </PageHeader>
      {(start.error || running.length > 0) && (
        <div className="scenarios-status">
          <Failure error={start.error} />
          {running.map((run) => (
            <RunProgress key={run.id} site={key} run={run} />
          ))}
        </div>
      )}
      <Loaded query={standings}>{list}</Loaded>
      {editing && <ScenarioDialog site={key} scenario={editing.scenario} onClose={() => setEditing(undefined)} />}
      {deleting && (
        <ConfirmDialog
          title={`Delete ${deleting.name}?`}
          submit="Delete scenario"
          action={() => remove(deleting.scenario)}
          onClose={() => setDeleting(undefined)}
        >
          Its results are deleted with it.
        </ConfirmDialog>
      )}
    </Column>
  );
}

function Summary({ all, last }: { all: Standing[]; last?: ScenarioRun }) {
  const passed = all.filter(({ latest }) => latest?.passed).length;
  const unrun = all.filter(({ latest }) => !latest).length;
  const outdated = all.some(({ latest }) => latest?.outdated);
  const unfinished = last && whyUnfinished(last);
  return (
    <div>
      <h2>
        {unrun === all.length ? "Not run yet" : `${passed} of ${all.length} passed`}
        {unrun > 0 && unrun < all.length && `, ${unrun} not run yet`}
      </h2>
      <p className="hint">
        {last ? (
          <>
            Last run <Time at={last.created_at} format="moment" />
            {spent(last) && ` · ${spent(last)}`}
            {outdated && " · Some results are from before your latest changes."}
          </>
        ) : (
          "They run on the draft, with the site's model. No page, backend or visitor is touched."
        )}
      </p>
      {unfinished && <Notice tone="warning">The last run did not finish. {unfinished}</Notice>}
    </div>
  );
}

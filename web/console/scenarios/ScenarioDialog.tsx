import { queryOptions } from "@tanstack/react-query";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Scenario, ScenarioContent } from "../api/types";
import { CreateForm } from "../editing/CreateForm";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { Dialog } from "../ui/Dialog";
import { ScenarioFields } from "./form/ScenarioFields";
import { LABELS, read, show, write } from "./form/values";

type Named = Pick<Scenario, "id" | "conversation">;

/** It names the conversation too, so that erasing the visitor drops the unsaved work on their copy. */
export function scenarioDraft(site: string, scenario?: Named) {
  return [site, "scenario", scenario?.id ?? "new", scenario?.conversation ?? []].flat().join(".");
}

function scenarioOf(key: string, scenario: Named) {
  const params = { path: { key, id: scenario.id } };
  const queryFn = () => body(api.GET("/sites/{key}/scenarios/{id}", { params }));
  return editable({
    draft: scenarioDraft(key, scenario),
    source: allOf(queryOptions({ queryKey: ["scenario-form", scenario.id], queryFn, gcTime: 0 })),
    read: (saved: Scenario) => read(saved),
    write: (values, saved: Scenario) => write(values, saved),
    whole: ["visitor.user", "visitor.unverified"],
    labels: LABELS,
    show,
    send: (request) => body(api.POST("/sites/{key}/scenarios/{id}/edits", { params, ...request })),
  });
}

interface DialogProps {
  site: string;
  /** Without one, it writes a new scenario. */
  scenario?: Named;
  onClose: () => void;
}

export function ScenarioDialog({ site, scenario, onClose }: DialogProps) {
  function finish() {
    refresh(["scenarios", site]);
    onClose();
  }
  return (
    <Dialog title={scenario ? "Edit the scenario" : "Write a scenario"} wide onClose={onClose}>
      {scenario ? (
        <EditForm editable={scenarioOf(site, scenario)} onClose={finish}>
          {(fields) => <ScenarioFields site={site} fields={fields} />}
        </EditForm>
      ) : (
        <NewScenario
          site={site}
          draft={scenarioDraft(site)}
          start={{ name: "", messages: [""] }}
          onCreated={finish}
          onCancel={onClose}
        />
      )}
    </Dialog>
  );
}

interface NewProps {
  site: string;
  draft: string;
  start: ScenarioContent;
  onCreated: () => void;
  onCancel: () => void;
}

export function NewScenario({ site: key, draft, start, onCreated, onCancel }: NewProps) {
  return (
    <CreateForm
      draft={draft}
      blank={read(start)}
      labels={LABELS}
      send={async (values, headers) => {
        const content = { ...write(values, start), conversation: start.conversation };
        return body(api.POST("/sites/{key}/scenarios", { params: { path: { key } }, headers, body: content }));
      }}
      submit="Save"
      onCreated={onCreated}
      onCancel={onCancel}
    >
      {(fields) => <ScenarioFields site={key} fields={fields} />}
    </CreateForm>
  );
}

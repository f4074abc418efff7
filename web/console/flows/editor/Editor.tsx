import "./editor.css";
import { useQuery } from "@tanstack/react-query";
import { ReactFlowProvider } from "@xyflow/react";
import { Play } from "lucide-react";
import { useState } from "react";
import type { FlowDraft, Site } from "../../api/types";
import { findingsQuery, reportQuery } from "../../catalogue/queries";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Segmented } from "../../ui/Segmented";
import { useTitle } from "../../ui/title";
import { Canvas } from "../canvas/Canvas";
import { useDraft } from "../model/draft";
import { exportFlow } from "../model/file";
import { findNode } from "../model/flow";
import { listIssues } from "../model/issues";
import { type FlowSchema, resourcesQuery, versionQuery } from "../queries";
import { SettingsPanel } from "../settings/SettingsPanel";
import { TestPanel } from "../testing/TestPanel";
import { TestTrace } from "../testing/TestTrace";
import { useTest } from "../testing/useTest";
import { pathOf } from "../trace/path";
import { Banners } from "./Banners";
import { DraftStatus, isLive } from "./DraftStatus";
import { FileMenu } from "./FileMenu";
import { History, OldNode } from "./History";
import { PublishDialog } from "./PublishDialog";
import { Stage } from "./Stage";
import { useShortcuts } from "./shortcuts";
import { UnpublishDialog } from "./UnpublishDialog";
import { PANELS, useEditing } from "./useEditing";

const WITHOUT_PAGE = "This chat has no browser: the model gets no page tools, and Widget Function leaves by `error`.";

interface EditorProps {
  site: Site;
  initial: FlowDraft;
  schema: FlowSchema;
}

export function Editor({ site, initial, schema }: EditorProps) {
  useTitle("Flow");
  const [draft, state] = useDraft(site.key, initial);
  const { flow, stored } = state;
  const editing = useEditing(draft);
  const { panel } = editing;
  const [dialog, setDialog] = useState<"publish" | "unpublish">();
  const close = () => setDialog(undefined);

  const functions = useQuery(reportQuery(site.key)).data?.functions ?? [];
  const doctor = useQuery(findingsQuery(site.key));
  const resources = useQuery(resourcesQuery).data;
  const issues = listIssues(flow, { site: site.key, stored, findings: doctor.data ?? [], functions });

  const test = useTest(draft, { opensTrace: true });
  const path = test.trace && pathOf(flow, test.trace);

  const [picked, pick] = useState<number>();
  const version = panel === "history" ? picked : undefined;
  const older = useQuery(versionQuery(site.key, version)).data;
  const [olderSelection, selectInOlder] = useState<string[]>([]);
  const olderNode = older && findNode(older, olderSelection[0]);
  useShortcuts(draft, editing, !older);

  return (
    <div className="flow-editor">
      <header className="bar flow-bar">
        <h1>Flow</h1>
        <DraftStatus state={state} />
        <FileMenu
          onReplace={(other) => editing.replace(() => other)}
          onExport={() => exportFlow(flow, site.name)}
          onUnpublish={stored.published_version === null ? undefined : () => setDialog("unpublish")}
        />
        <Button className="wide-only" icon={Play} onClick={() => editing.setPanel("test")}>
          Test run
        </Button>
        <Button look="primary" disabled={isLive(state) || flow.nodes.length === 0} onClick={() => setDialog("publish")}>
          Publish
        </Button>
      </header>
      <Banners draft={draft} state={state} onExport={(flow) => exportFlow(flow, site.name)} />
      <div className="flow-body">
        <div className="flow-main">
          <ReactFlowProvider key={older && version}>
            {older ? (
              <div className="flow-stage">
                <div className="flow-stage-tools">
                  <Button onClick={() => pick(undefined)}>Back to the draft</Button>
                  <Badge tone="accent">Looking at version {version}</Badge>
                </div>
                <Canvas flow={older} selection={olderSelection} onSelect={selectInOlder} />
              </div>
            ) : (
              <Stage draft={draft} state={state} schema={schema} issues={issues} path={path} editing={editing} />
            )}
          </ReactFlowProvider>
          {path && !older && <TestTrace test={test} path={path} editing={editing} />}
        </div>
        <section className="flow-panel" aria-label="Side panel">
          <Segmented label="Panel" options={PANELS} value={panel} onChange={editing.setPanel} />
          {panel === "settings" && (
            <SettingsPanel
              schema={schema}
              issues={issues}
              isChecked={doctor.isSuccess && flow === state.saved}
              surroundings={{ site, flow, functions, secrets: resources?.secrets ?? [] }}
              editing={editing}
            />
          )}
          {panel === "test" && <TestPanel site={site} flow={flow} test={test} withoutPage={WITHOUT_PAGE} />}
          {olderNode && version && <OldNode node={olderNode} version={version} onClose={() => selectInOlder([])} />}
          {panel === "history" && !olderNode && (
            <History
              site={site.key}
              draft={flow}
              live={stored.published_version}
              shown={version}
              onShow={(version) => {
                selectInOlder([]);
                pick(version);
              }}
              onRestore={(restored) => {
                pick(undefined);
                editing.replace(() => restored);
              }}
            />
          )}
        </section>
      </div>
      {dialog === "publish" && (
        <PublishDialog
          subject="flow"
          site={site}
          draft={draft}
          state={state}
          issues={issues}
          onOpen={editing.open}
          onClose={close}
        />
      )}
      {dialog === "unpublish" && <UnpublishDialog subject="flow" draft={draft} onClose={close} />}
    </div>
  );
}

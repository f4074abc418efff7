import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { History as HistoryIcon, X } from "lucide-react";
import { api, body, byCursor } from "../../api/client";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Empty, Loaded, LoadMore } from "../../ui/states";
import { Time } from "../../ui/time";
import { NodeIcon } from "../canvas/NodeIcon";
import type { Flow, FlowNode } from "../model/flow";
import { nodeType } from "../model/nodeTypes";
import { versionQuery } from "../queries";
import { Changes } from "./Changes";
import { SettingValues } from "./SettingValues";

interface HistoryProps {
  site: string;
  draft: Flow;
  /** Null while the flow is unpublished. */
  live: number | null;
  /** The version on the canvas. */
  shown: number | undefined;
  onShow: (version: number | undefined) => void;
  onRestore: (flow: Flow) => void;
}

export function History(props: HistoryProps) {
  const { site: key, live, shown, onShow } = props;
  const query = useInfiniteQuery({
    queryKey: ["flow-versions", key],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/sites/{key}/flow/versions", { params: { path: { key }, query: { limit: 50, cursor } } })),
    ...byCursor,
  });
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const versions = pages.flatMap(({ items }) => items);
        if (versions.length === 0)
          return (
            <Empty icon={HistoryIcon} title="Nothing has been published yet">
              Each time that you press Publish, that version is kept here.
            </Empty>
          );
        return (
          <div className="flow-history">
            <ol aria-label="Versions">
              {versions.map(({ version, published_at, published_by }) => (
                <li key={version}>
                  <button
                    type="button"
                    aria-expanded={version === shown}
                    onClick={() => onShow(version === shown ? undefined : version)}
                  >
                    <strong>Version {version}</strong> {version === live && <Badge tone="success">Live</Badge>}
                    <span className="hint">
                      <Time at={published_at} format="moment" /> · {published_by?.name ?? "Command line"}
                    </span>
                  </button>
                  {version === shown && <Restore {...props} version={version} />}
                </li>
              ))}
            </ol>
            <LoadMore query={query} />
          </div>
        );
      }}
    </Loaded>
  );
}

function Restore({ site, version, draft, onRestore }: HistoryProps & { version: number }) {
  return (
    <Loaded query={useQuery(versionQuery(site, version))}>
      {(flow) => (
        <div className="flow-restore">
          <p className="hint">
            Select a node to read it. Restoring does this to the draft, and can be undone. Visitors get it once you
            publish.
          </p>
          <Changes before={draft} after={flow} />
          <Button onClick={() => onRestore(flow)}>Restore to the draft</Button>
        </div>
      )}
    </Loaded>
  );
}

export function OldNode({ node, version, onClose }: { node: FlowNode; version: number; onClose: () => void }) {
  const { id, type, position: _, ...settings } = node;
  return (
    <section className="flow-old-node" aria-label={`${id} in version ${version}`}>
      <header>
        <NodeIcon type={type} />
        <h2 className="truncate">
          {nodeType(type).label} <span className="hint">in version {version}</span>
        </h2>
        <Button look="quiet" small icon={X} aria-label="Back to the versions" onClick={onClose} />
      </header>
      <SettingValues settings={[["node_name", id], ...Object.entries(settings)]} />
    </section>
  );
}

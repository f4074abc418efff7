import { Handle, type Node, type NodeProps, Position, useUpdateNodeInternals } from "@xyflow/react";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { useEffect } from "react";
import { Prose } from "../../catalogue/Prose";
import { Badge } from "../../ui/Badge";
import { formatDuration } from "../../ui/time";
import { EXTENSION, type FlowNode, isExtension, type Port } from "../model/flow";
import type { Issue } from "../model/issues";
import { nodeType, portLabel } from "../model/nodeTypes";
import { STEP_OUTCOMES, type Visit } from "../trace/path";
import { NodeIcon } from "./NodeIcon";

export type CardNode = Node<{ node: FlowNode; ports: Port[]; issues: Issue[]; visit?: Visit }, "card">;

export const INPUT_HANDLE = "input";
export const EXTENSIONS_HANDLE = "extensions";

/** React Flow puts ids into selectors, and a port is any text. */
export function portHandle(port: Port): string {
  return encodeURIComponent(JSON.stringify(port));
}

export function handlePort(handle: string | null | undefined): Port {
  return JSON.parse(decodeURIComponent(handle ?? "null"));
}

export function NodeCard({ id, data: { node, ports, issues, visit }, isConnectable }: NodeProps<CardNode>) {
  const { label, summary } = nodeType(node.type);
  const text = summary(node);
  const named = !isExtension(node) && ports.some((port) => port !== null);
  const [issue] = issues;

  const measure = useUpdateNodeInternals();
  const handles = ports.map(portHandle).join();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a renamed port changes no size, so nothing else notices
  useEffect(() => measure(id), [id, handles]);

  const handle = (type: "source" | "target", position: Position, id: string) => (
    <Handle type={type} position={position} id={id} isConnectable={isConnectable} />
  );
  return (
    <div className="flow-node" data-issue={issue?.tone} data-visit={visit?.outcome}>
      <div className="flow-node-head">
        {node.type !== "start" && !isExtension(node) && handle("target", Position.Left, INPUT_HANDLE)}
        <NodeIcon type={node.type} />
        <div>
          <strong className="truncate">{label}</strong>
          <span className="truncate">{node.id}</span>
        </div>
        {!named && !isExtension(node) && handle("source", Position.Right, portHandle(null))}
      </div>
      {typeof text === "string" && text && <p className="flow-node-summary">{text.slice(0, 200)}</p>}
      {named && (
        <ul className="flow-node-ports">
          {ports.map((port) => (
            <li key={portHandle(port)}>
              <span className="truncate">{portLabel(node, port)}</span>
              {handle("source", Position.Right, portHandle(port))}
            </li>
          ))}
        </ul>
      )}
      {issue && (
        <div className="flow-node-issue" data-tone={issue.tone}>
          {issue.tone === "danger" ? <CircleAlert /> : <TriangleAlert />}
          <p>
            <Prose text={issue.message} />
          </p>
          {issues.length > 1 && <strong>+{issues.length - 1}</strong>}
        </div>
      )}
      {node.type === "ai_agent" && (
        <div className="flow-node-extensions">Extensions {handle("target", Position.Bottom, EXTENSIONS_HANDLE)}</div>
      )}
      {isExtension(node) && handle("source", Position.Top, portHandle(EXTENSION))}
      {visit && (
        <span className="flow-node-visit">
          <Badge tone={STEP_OUTCOMES[visit.outcome].tone} icon={STEP_OUTCOMES[visit.outcome].icon}>
            {visit.note ?? formatDuration(visit.duration_ms)}
          </Badge>
        </span>
      )}
    </div>
  );
}

import {
  BaseEdge,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  getBezierPath,
  getSmoothStepPath,
} from "@xyflow/react";
import { X } from "lucide-react";
import { Button } from "../../ui/Button";
import type { Flow, FlowNode } from "../model/flow";
import { heightOf, NODE_WIDTH } from "../model/layout";

/** `detourY` is the height at which an edge that leads backwards passes the nodes between its ends. */
export type WireEdge = Edge<{ detourY?: number; onRemove?: () => void }, "wire">;

const CLEARANCE = 32;

export function detourY(flow: Flow, from: FlowNode, to: FlowNode): number | undefined {
  const [left, right] = [to.position.x, from.position.x + NODE_WIDTH];
  if (left >= right) return undefined;
  const between = flow.nodes.filter(({ position: { x } }) => x + NODE_WIDTH > left && x < right);
  const above = Math.min(...between.map(({ position }) => position.y)) - CLEARANCE;
  const below = Math.max(...between.map((node) => node.position.y + heightOf(flow, node))) + CLEARANCE;
  const middle = (from.position.y + to.position.y) / 2 + CLEARANCE;
  return middle - above < below - middle ? above : below;
}

export function Wire({ data, selected, markerEnd, ...ends }: EdgeProps<WireEdge>) {
  const [path, x, y] =
    data?.detourY === undefined
      ? getBezierPath(ends)
      : getSmoothStepPath({ ...ends, centerY: data.detourY, borderRadius: 14, offset: 24 });
  return (
    <>
      <BaseEdge path={path} markerEnd={markerEnd} />
      {selected && data?.onRemove && (
        <EdgeLabelRenderer>
          <Button
            className="flow-wire-remove nopan"
            style={{ left: x, top: y }}
            small
            icon={X}
            aria-label="Remove this edge"
            onClick={data.onRemove}
          />
        </EdgeLabelRenderer>
      )}
    </>
  );
}

import "@xyflow/react/base.css";
import "./canvas.css";
import {
  Background,
  type Connection,
  type Dimensions,
  type EdgeChange,
  type FinalConnectionState,
  type NodeChange,
  Panel,
  ReactFlow,
  useReactFlow,
} from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { type DragEvent, useState } from "react";
import { Button } from "../../ui/Button";
import type { Draft } from "../model/draft";
import {
  canConnect,
  connect,
  edgeId,
  type Flow,
  findNode,
  isExtension,
  move,
  type Point,
  portsOf,
  remove,
} from "../model/flow";
import type { Issue } from "../model/issues";
import type { Anchor } from "../model/layout";
import { nodeType } from "../model/nodeTypes";
import { type Path, STEP_OUTCOMES } from "../trace/path";
import { type CardNode, EXTENSIONS_HANDLE, handlePort, INPUT_HANDLE, NodeCard, portHandle } from "./NodeCard";
import { DRAGGED_TYPE } from "./Palette";
import { FIT, useFit } from "./useFit";
import { detourY, Wire, type WireEdge } from "./Wire";

const NODE_TYPES = { card: NodeCard };
const EDGE_TYPES = { wire: Wire };

// React Flow puts ids into selectors, and ours are any text.
const toCanvas = encodeURIComponent;
const fromCanvas = decodeURIComponent;

interface CanvasProps {
  flow: Flow;
  issues?: Issue[];
  path?: Path;
  /** The ids of nodes and edges. */
  selection: string[];
  onSelect: (change: (selection: string[]) => string[]) => void;
  /** The flow is brought into view whenever this changes. */
  fitKey?: unknown;
  /** Without it, the canvas only shows. */
  editing?: {
    edit: Draft["edit"];
    /** Without a type, the admin has yet to choose one. */
    onAdd: (anchor: Anchor, type?: string) => void;
    onOpen: (node: string) => void;
  };
}

/** Draws a flow. It needs a `ReactFlowProvider` around it. */
export function Canvas({ flow: resting, issues = [], path, selection, onSelect, fitKey, editing }: CanvasProps) {
  const view = useReactFlow();
  const frame = useFit(fitKey, selection.length === 1 ? toCanvas(selection[0] ?? "") : undefined);
  const [sizes, setSizes] = useState(new Map<string, Dimensions>());
  // A drag becomes one edit when it ends.
  const [dragged, setDragged] = useState<Map<string, Point>>();
  const flow = dragged ? move(resting, dragged) : resting;

  const nodes = flow.nodes.map((node): CardNode => {
    const visit = path?.nodes.get(node.id);
    const own = issues.filter(({ nodes }) => nodes.includes(node.id));
    return {
      id: toCanvas(node.id),
      type: "card",
      position: node.position,
      measured: sizes.get(node.id),
      selected: selection.includes(node.id),
      ariaLabel: `${nodeType(node.type).label} ${node.id}${visit ? `: ${STEP_OUTCOMES[visit.outcome].label}` : ""}`,
      data: { node, ports: portsOf(flow, node), issues: own, visit },
    };
  });

  const edges = [...new Map(flow.edges.map((edge) => [edgeId(edge), edge]))].flatMap(([id, edge]): WireEdge[] => {
    const [from, to] = [findNode(flow, edge.from), findNode(flow, edge.to)];
    if (!from || !to) return [];
    const attaches = isExtension(from);
    const wire: WireEdge = {
      id: toCanvas(id),
      type: "wire",
      source: toCanvas(from.id),
      sourceHandle: portHandle(edge.port ?? null),
      target: toCanvas(to.id),
      targetHandle: attaches ? EXTENSIONS_HANDLE : INPUT_HANDLE,
      selected: selection.includes(id),
      selectable: Boolean(editing),
      className: [attaches && "flow-wire-extension", path?.edges.has(id) && "flow-wire-taken"]
        .filter(Boolean)
        .join(" "),
      ariaLabel: `Edge from ${from.id}${edge.port ? ` by ${edge.port}` : ""} to ${to.id}`,
      data: {
        detourY: attaches ? undefined : detourY(flow, from, to),
        onRemove: () => editing?.edit((flow) => remove(flow, [id])),
      },
    };
    return [wire];
  });

  function applyChanges(changes: Iterable<NodeChange<CardNode> | EdgeChange<WireEdge>>) {
    const moved = new Map<string, Point>();
    let dragging = false;
    for (const change of changes) {
      if (change.type === "add") continue;
      const id = fromCanvas(change.id);
      if (change.type === "select") {
        onSelect((ids) => [...ids.filter((other) => other !== id), ...(change.selected ? [id] : [])]);
      } else if (change.type === "dimensions" && change.dimensions) {
        const size = change.dimensions;
        setSizes((sizes) => new Map(sizes).set(id, size));
      } else if (change.type === "position" && change.position) {
        moved.set(id, change.position);
        dragging ||= Boolean(change.dragging);
      }
    }
    if (moved.size === 0) return;
    setDragged(dragging ? moved : undefined);
    if (!dragging) editing?.edit((flow) => move(flow, moved), dragged ? undefined : "arrow keys");
  }

  function ends({ source, target }: Connection | WireEdge) {
    return [findNode(flow, fromCanvas(source)), findNode(flow, fromCanvas(target))] as const;
  }

  function isValid(connection: Connection | WireEdge) {
    const [from, to] = ends(connection);
    if (!from || !to) return false;
    return canConnect(from, to) && isExtension(from) === (connection.targetHandle === EXTENSIONS_HANDLE);
  }

  function join(connection: Connection) {
    const [from, to] = ends(connection);
    if (from && to) editing?.edit((flow) => connect(flow, from, handlePort(connection.sourceHandle), to.id));
  }

  /** An edge that is let go over a card leads to it. Over the bare canvas, it asks for a new node. */
  function letGo(event: MouseEvent | TouchEvent, { isValid, fromHandle }: FinalConnectionState) {
    const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
    const from = fromHandle && findNode(flow, fromCanvas(fromHandle.nodeId));
    if (isValid || !pointer || !fromHandle || !from) return;
    const under = document.elementFromPoint(pointer.clientX, pointer.clientY);
    const card = under?.closest<HTMLElement>(".react-flow__node")?.dataset.id;
    const to = card && findNode(flow, fromCanvas(card));
    const port = fromHandle.type === "source" ? handlePort(fromHandle.id) : undefined;
    if (to) {
      if (port !== undefined && to !== from && canConnect(from, to)) {
        editing?.edit((flow) => connect(flow, from, port, to.id));
      }
    } else if (under?.closest(".react-flow__pane") && (port !== undefined || fromHandle.id === EXTENSIONS_HANDLE)) {
      editing?.onAdd({ node: from.id, port, at: pointAt(pointer) });
    }
  }

  function pointAt({ clientX, clientY }: { clientX: number; clientY: number }): Point {
    const { x, y } = view.screenToFlowPosition({ x: clientX, y: clientY });
    return { x, y: y - 24 };
  }

  function drop(event: DragEvent) {
    event.preventDefault();
    const type = event.dataTransfer.getData(DRAGGED_TYPE);
    if (type) editing?.onAdd({ at: pointAt(event) }, type);
  }

  return (
    <div className="flow-canvas" ref={frame} data-tracing={Boolean(path)}>
      <ReactFlow
        aria-label="Flow canvas"
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        onNodesChange={applyChanges}
        onEdgesChange={applyChanges}
        onConnect={join}
        onConnectEnd={letGo}
        isValidConnection={isValid}
        onNodeDoubleClick={(_, { id }) => editing?.onOpen(fromCanvas(id))}
        onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED_TYPE) && event.preventDefault()}
        onDrop={drop}
        nodesDraggable={Boolean(editing)}
        nodesConnectable={Boolean(editing)}
        edgesFocusable={Boolean(editing)}
        deleteKeyCode={null}
        zoomOnDoubleClick={false}
        connectionRadius={32}
        minZoom={0.15}
        maxZoom={1.5}
        fitView
        fitViewOptions={FIT}
      >
        <Background gap={20} size={1.4} />
        <Panel position="bottom-left" className="flow-tools">
          <Button look="quiet" small icon={Minus} aria-label="Zoom out" onClick={() => view.zoomOut()} />
          <Button look="quiet" small icon={Plus} aria-label="Zoom in" onClick={() => view.zoomIn()} />
          <Button
            look="quiet"
            small
            icon={Maximize}
            aria-label="Show the whole flow"
            onClick={() => view.fitView(FIT)}
          />
        </Panel>
      </ReactFlow>
    </div>
  );
}

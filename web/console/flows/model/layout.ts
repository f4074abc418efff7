// Where nodes stand: steps from left to right, and each AI agent's extensions in a row under it.

import { Graph, layout } from "@dagrejs/dagre";
import {
  canConnect,
  connect,
  EXTENSION,
  edgeFrom,
  type Flow,
  type FlowNode,
  findNode,
  isExtension,
  move,
  type Point,
  type Port,
  portsOf,
  readGraph,
  unusedId,
} from "./flow";
import { nodeType } from "./nodeTypes";

// These follow canvas.css. Heights leave room for two lines of summary.
export const NODE_WIDTH = 216;
const CARD_HEIGHT = 96;
const PORT_HEIGHT = 26;
const COLUMN_GAP = 64;
const GAP = 24;
const EXTENSIONS_BELOW = 190;

export function heightOf(flow: Flow, node: FlowNode): number {
  const ports = portsOf(flow, node);
  return CARD_HEIGHT + (ports.some((port) => port !== null) && !isExtension(node) ? ports.length * PORT_HEIGHT : 0);
}

function obstacle(flow: Flow, node: FlowNode, { x, y }: Point, among: FlowNode[]): FlowNode | undefined {
  return among.find(
    (other) =>
      Math.abs(other.position.x - x) < NODE_WIDTH + GAP &&
      y < other.position.y + heightOf(flow, other) + GAP &&
      other.position.y < y + heightOf(flow, node) + GAP,
  );
}

/** Puts the node at `wanted`, or at the first place under it that none of `among` takes. */
function place(flow: Flow, node: FlowNode, wanted: Point, among: FlowNode[]): FlowNode {
  const position = { x: Math.round(wanted.x), y: Math.round(wanted.y) };
  for (let other = obstacle(flow, node, position, among); other; other = obstacle(flow, node, position, among)) {
    position.y = other.position.y + heightOf(flow, other) + GAP;
  }
  return { ...node, position };
}

/** The steps without the edges that loop back, and each node's edges in the order of its ports. */
function forwardGraph(flow: Flow, steps: FlowNode[]) {
  const graph = new Graph().setGraph({ rankdir: "LR", ranksep: COLUMN_GAP, nodesep: 2 * GAP });
  const path = new Set<FlowNode>();
  // Nodes go by index, because dagre keeps them in plain objects.
  const key = (node: FlowNode) => `n${steps.indexOf(node)}`;
  function visit(node: FlowNode) {
    if (graph.hasNode(key(node))) return;
    graph.setNode(key(node), { width: NODE_WIDTH, height: CARD_HEIGHT + PORT_HEIGHT });
    path.add(node);
    for (const port of portsOf(flow, node)) {
      const next = findNode(flow, edgeFrom(flow, node.id, port)?.to);
      if (!next || path.has(next) || isExtension(next)) continue;
      visit(next);
      graph.setEdge(key(node), key(next), {});
    }
    path.delete(node);
  }
  for (const node of [...steps.filter(({ type }) => type === "start"), ...steps]) visit(node);
  return { graph, key };
}

export function tidy(flow: Flow): Flow {
  const steps = flow.nodes.filter((node) => !isExtension(node));
  const { graph, key } = forwardGraph(flow, steps);
  // Its own ordering knows nothing of ports, and would cross their edges.
  if (steps.length > 0) layout(graph, { disableOptimalOrderHeuristic: true });
  const wanted = (node: FlowNode): Point => graph.node(key(node));
  const placed: FlowNode[] = [];
  for (const node of steps.toSorted((a, b) => wanted(a).y - wanted(b).y)) {
    placed.push(place(flow, node, wanted(node), placed));
  }
  const extensions = flow.nodes.filter(isExtension);
  const agentOf = ({ id }: FlowNode) => flow.edges.find(({ from }) => from === id)?.to;
  for (const node of extensions) {
    const row = extensions.filter((other) => agentOf(other) === agentOf(node));
    const { x, y } = placed.find(({ id }) => id === agentOf(node))?.position ?? { x: 0, y: 0 };
    const offset = (row.indexOf(node) - (row.length - 1) / 2) * (NODE_WIDTH + GAP);
    placed.push(place(flow, node, { x: x + offset, y: y + EXTENSIONS_BELOW }, placed));
  }
  return move(flow, new Map(placed.map(({ id, position }) => [id, position])));
}

/** Reads a flow's JSON for drawing, or throws why it cannot be drawn. */
export function readFlow(json: unknown): Flow {
  const flow = readGraph(json);
  const positioned = flow.nodes.filter(({ position }) => Number.isFinite(position?.x) && Number.isFinite(position?.y));
  return positioned.length === flow.nodes.length ? flow : tidy(flow);
}

/** What a new node is joined to, and where it was dropped. */
export interface Anchor {
  node?: string;
  port?: Port;
  at?: Point;
}

/** Adds a node, joined to the anchor where that makes sense. It is the last of the result's nodes. */
export function addNode(flow: Flow, type: string, anchor: Anchor): Flow {
  const node: FlowNode = { id: unusedId(flow, type), type, ...nodeType(type).initial, position: { x: 0, y: 0 } };
  const near = findNode(flow, anchor.node);
  const added = (spot: Point) => ({
    ...flow,
    nodes: [...flow.nodes, place(flow, node, anchor.at ?? spot, flow.nodes)],
  });

  if (isExtension(node)) {
    const lacksIt = ({ id }: FlowNode) =>
      !flow.edges.some(({ from, to }) => to === id && findNode(flow, from)?.type === type);
    const agent = [near, ...flow.nodes].find((other) => other?.type === "ai_agent" && lacksIt(other));
    if (agent) {
      const { x, y } = agent.position;
      const spots = [0, 1, -1].map((column) => ({ x: x + column * (NODE_WIDTH + GAP), y: y + EXTENSIONS_BELOW }));
      const spot = spots.find((spot) => !obstacle(flow, node, spot, flow.nodes)) ?? { x, y: y + EXTENSIONS_BELOW };
      return connect(added(spot), node, EXTENSION, agent.id);
    }
  } else if (near && !isExtension(near) && canConnect(near, node)) {
    const free = portsOf(flow, near).find((port) => !edgeFrom(flow, near.id, port));
    const port = anchor.port === undefined ? free : anchor.port;
    const beside = added({ x: near.position.x + NODE_WIDTH + COLUMN_GAP, y: near.position.y });
    return port === undefined ? beside : connect(beside, near, port, node.id);
  }
  return added((near ?? flow.nodes[0] ?? node).position);
}

/** The copies keep the edges between them, and come last among the result's nodes. */
export function duplicate(flow: Flow, originals: FlowNode[]): Flow {
  const copied = { ...flow, nodes: [...flow.nodes] };
  const ids = new Map<string, string>();
  for (const node of originals) {
    const copy = place(flow, { ...node, id: unusedId(copied, node.id) }, node.position, copied.nodes);
    ids.set(node.id, copy.id);
    copied.nodes.push(copy);
  }
  const edges = flow.edges.flatMap((edge) => {
    const [from, to] = [ids.get(edge.from), ids.get(edge.to)];
    return from && to ? [{ ...edge, from, to }] : [];
  });
  return { ...copied, edges: [...flow.edges, ...edges] };
}

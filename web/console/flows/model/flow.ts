// A flow's file, and the edits that can be made to it. Each edit returns a new flow, which is what undo keeps.

import { isObject } from "../../ui/json";
import { UNFINISHED, Unfinished, unfinishedAfter } from "./unfinished";

export interface Point {
  x: number;
  y: number;
}

/** A draft may be invalid, so a setting can hold anything. */
export interface FlowNode {
  id: string;
  type: string;
  position: Point;
  [setting: string]: unknown;
}

export interface FlowEdge {
  from: string;
  to: string;
  port?: string | null;
}

export interface Flow {
  nodes: FlowNode[];
  edges: FlowEdge[];
  [setting: string]: unknown;
}

/** Null is the edge that has no port. */
export type Port = string | null;

export const EXTENSION = "extension";

export function isExtension({ type }: { type: string }): boolean {
  return ["widget_tools", "handoff_tool", "knowledge", "http_tool"].includes(type);
}

export function strings(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];
}

export function findNode(flow: Flow, id: string | undefined): FlowNode | undefined {
  return flow.nodes.find((node) => node.id === id);
}

export function edgeId({ from, port, to }: FlowEdge): string {
  return JSON.stringify([from, port ?? null, to]);
}

export function edgeFrom(flow: Flow, from: string, port: Port): FlowEdge | undefined {
  return flow.edges.find((edge) => edge.from === from && (edge.port ?? null) === port);
}

function ownPorts(node: FlowNode): Port[] {
  if (isExtension(node)) return [EXTENSION];
  switch (node.type) {
    case "ask":
      return [...strings(node.buttons), null];
    case "condition":
      return ["true", "false"];
    case "http_request":
    case "widget_function":
      return ["ok", "error"];
    case "handoff":
      return ["unavailable"];
    default:
      return [null];
  }
}

/** Includes a wrong port that an edge names, so that the edge can be seen and removed. */
export function portsOf(flow: Flow, node: FlowNode): Port[] {
  const used = flow.edges.filter(({ from }) => from === node.id).map(({ port }) => port ?? null);
  return [...new Set([...ownPorts(node), ...used])];
}

export function canConnect(from: FlowNode, to: FlowNode): boolean {
  if (isExtension(from)) return to.type === "ai_agent";
  return to.type !== "start" && !isExtension(to) && (to !== from || to.type === "ask");
}

/** A step's port leads to one node, so its earlier edge goes. An extension may serve several AI agents. */
export function connect(flow: Flow, from: FlowNode, port: Port, to: string | undefined): Flow {
  const replaced = (edge: FlowEdge) =>
    edge.from === from.id && (isExtension(from) ? edge.to === to : (edge.port ?? null) === port);
  const added = to === undefined ? [] : [{ from: from.id, ...(port !== null && { port }), to }];
  return { ...flow, edges: [...flow.edges.filter((edge) => !replaced(edge)), ...added] };
}

/** Takes the ids of nodes and of edges. */
export function remove(flow: Flow, ids: string[]): Flow {
  return {
    ...flow,
    nodes: flow.nodes.filter(({ id }) => !ids.includes(id)),
    edges: flow.edges.filter((edge) => ![edge.from, edge.to, edgeId(edge)].some((id) => ids.includes(id))),
  };
}

/** `undefined` removes the setting, so that its default applies. An `Unfinished` is kept beside its last value. */
export function withSetting<T extends object>(settings: T, name: string, value: unknown): T {
  const entries = Object.entries({
    ...settings,
    [UNFINISHED]: unfinishedAfter(settings, name, value),
    ...(!(value instanceof Unfinished) && { [name]: value }),
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as T;
}

/** The settings of a start node that go with one trigger. */
export const ONLY_ON = { event: "page_event", words: "message" };

export function setSetting(flow: Flow, id: string, name: string, value: unknown): Flow {
  const nodes = flow.nodes.map((node) => (node.id === id ? withSetting(node, name, value) : node));
  if (name === "on") {
    const misfits = Object.entries(ONLY_ON).filter(([, trigger]) => trigger !== value);
    return misfits.reduce((rest, [setting]) => setSetting(rest, id, setting, undefined), { ...flow, nodes });
  }
  if (name !== "buttons") return { ...flow, nodes };
  // A button is a port, so its edge follows when it is reworded, and goes when it does.
  const [before, after] = [strings(findNode(flow, id)?.buttons), strings(value)];
  const edges = flow.edges.flatMap((edge) => {
    if (edge.from !== id || !edge.port || after.includes(edge.port)) return [edge];
    const port = before.length === after.length && after[before.indexOf(edge.port)];
    return port ? [{ ...edge, port }] : [];
  });
  return { ...flow, nodes, edges };
}

export function rename(flow: Flow, before: string, after: string): Flow {
  const renamed = (id: string) => (id === before ? after : id);
  return {
    ...flow,
    nodes: flow.nodes.map((node) => ({ ...node, id: renamed(node.id) })),
    edges: flow.edges.map((edge) => ({ ...edge, from: renamed(edge.from), to: renamed(edge.to) })),
  };
}

export function move(flow: Flow, positions: Map<string, Point>): Flow {
  const moved = (node: FlowNode, to?: Point) =>
    to ? { ...node, position: { x: Math.round(to.x), y: Math.round(to.y) } } : node;
  return { ...flow, nodes: flow.nodes.map((node) => moved(node, positions.get(node.id))) };
}

export function unusedId(flow: Flow, wanted: string): string {
  const stem = wanted.replace(/_\d+$/, "").slice(0, 58);
  let id = wanted;
  for (let number = 2; findNode(flow, id); number++) id = `${stem}_${number}`;
  return id;
}

const MOST_NODES = 200;
const MOST_EDGES = 1000;
export const TOO_LARGE = `A flow may have ${MOST_NODES} nodes and ${MOST_EDGES} edges.`;

export function isTooLarge(nodes: unknown[], edges: unknown[]): boolean {
  return nodes.length > MOST_NODES || edges.length > MOST_EDGES;
}

/** Checks only what drawing needs, and throws the cause. The server judges the rest. Positions may be missing. */
export function readGraph(json: unknown): Flow {
  if (!isObject(json) || !Array.isArray(json.nodes) || !Array.isArray(json.edges)) {
    throw new Error("A flow is an object with the lists `nodes` and `edges`.");
  }
  if (isTooLarge(json.nodes, json.edges)) throw new Error(TOO_LARGE);
  const ids = new Set<unknown>();
  for (const [index, node] of json.nodes.entries()) {
    if (!isObject(node) || !node.id || typeof node.id !== "string" || typeof node.type !== "string") {
      throw new Error(`Node ${index + 1} needs an \`id\` and a \`type\`.`);
    }
    if (ids.has(node.id)) throw new Error(`Two nodes have the id \`${node.id}\`.`);
    ids.add(node.id);
  }
  for (const [index, edge] of json.edges.entries()) {
    if (!isObject(edge) || !ids.has(edge.from) || !ids.has(edge.to) || typeof (edge.port ?? "") !== "string") {
      throw new Error(`Edge ${index + 1} needs a node's id in \`from\` and in \`to\`, and text in any \`port\`.`);
    }
  }
  return json as Flow;
}

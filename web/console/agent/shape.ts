// The flows that the AI agent page can show whole: each message goes to one AI agent, and all else is its extensions.
//
// The page changes only the setting or the node that a control stands for, so what the editor added is kept.

import {
  EXTENSION,
  edgeFrom,
  type Flow,
  type FlowNode,
  findNode,
  isExtension,
  rename,
  unusedId,
} from "../flows/model/flow";
import { addNode } from "../flows/model/layout";
import { nodeType } from "../flows/model/nodeTypes";

/** The extensions that the page turns on and off. It has room for one of each. */
const ABILITIES = ["knowledge", "widget_tools", "handoff_tool"] as const;

export type Ability = (typeof ABILITIES)[number];

export interface Agent extends Record<Ability, FlowNode | undefined> {
  node: FlowNode;
  serverTools: FlowNode[];
}

/** It may do nothing on the page until the admin says so. */
const FIRST_AGENT: Flow = {
  nodes: [
    { id: "start", type: "start", on: "message", position: { x: 0, y: 0 } },
    {
      id: "agent",
      type: "ai_agent",
      instructions:
        "You are the support assistant of {{ site.name }}. Be friendly and brief, and answer in the visitor's language. Look things up before you answer, and never guess.",
      position: { x: 280, y: 0 },
    },
    { id: "knowledge", type: "knowledge", position: { x: 40, y: 190 } },
    { id: "handoff_tool", type: "handoff_tool", carry_on_when_unavailable: true, position: { x: 520, y: 190 } },
  ],
  edges: [
    { from: "start", to: "agent" },
    { from: "knowledge", to: "agent", port: EXTENSION },
    { from: "handoff_tool", to: "agent", port: EXTENSION },
  ],
};

/** An empty flow stands for a first agent, which is not saved merely because the page was opened. */
export function begun(flow: Flow): Flow {
  return flow.nodes.length === 0 ? { ...flow, ...FIRST_AGENT } : flow;
}

/** The agent, or else what the flow has that the page cannot show. */
export function readAgent(flow: Flow): Agent | { outgrown: string } {
  const ofType = (type: string) => flow.nodes.filter((node) => node.type === type);
  const steps = flow.nodes.filter((node) => !isExtension(node) && !["start", "ai_agent"].includes(node.type));
  if (steps.length > 0) {
    const labels = [...new Set(steps.map(({ type }) => nodeType(type).label))];
    return { outgrown: `It has steps that this page cannot show: ${labels.join(", ")}.` };
  }
  const doubled = ["start", "ai_agent", ...ABILITIES].find((type) => ofType(type).length > 1);
  if (doubled) return { outgrown: `It has more than one ${nodeType(doubled).label} node.` };

  const [[start], [node]] = [ofType("start"), ofType("ai_agent")];
  if (!node || start?.on !== "message" || start.words || edgeFrom(flow, start.id, null)?.to !== node.id) {
    return { outgrown: "A visitor's message does not go straight to an AI agent." };
  }
  const extensions = flow.nodes.filter(isExtension);
  const isAttached = ({ id }: FlowNode) => edgeFrom(flow, id, EXTENSION)?.to === node.id;
  if (!extensions.every(isAttached) || flow.edges.length !== extensions.length + 1) {
    return { outgrown: "Its nodes are connected in a way that this page cannot show." };
  }
  return {
    node,
    knowledge: ofType("knowledge")[0],
    widget_tools: ofType("widget_tools")[0],
    handoff_tool: ofType("handoff_tool")[0],
    serverTools: ofType("http_tool"),
  };
}

/** `former` is the node as it was when it was turned off, so that its settings come back with it. */
export function turnOn(flow: Flow, agent: FlowNode, type: Ability, former?: FlowNode): Flow {
  const added = addNode(flow, type, { node: agent.id });
  const node = added.nodes.find(({ id }) => !findNode(flow, id));
  if (!node || !former) return added;
  const restored = { ...added, nodes: [...flow.nodes, { ...former, ...node }] };
  return rename(restored, node.id, unusedId(flow, former.id));
}

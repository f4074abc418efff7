// How one flow differs from another, in words. Where nodes stand makes no difference to a visitor, and is left out.

import { edgeId, type Flow, type FlowEdge, findNode } from "./flow";

export interface Change {
  verb: "Adds" | "Removes" | "Changes";
  text: string;
}

function differingSettings(before: Record<string, unknown>, after: Record<string, unknown>, ignored: string[]): string {
  return Object.keys({ ...before, ...after })
    .filter((name) => !ignored.includes(name) && JSON.stringify(before[name]) !== JSON.stringify(after[name]))
    .map((name) => `\`${name}\``)
    .join(", ");
}

/** What `flow` has and `other` lacks. A node's own edges go without saying. */
function extras(flow: Flow, other: Flow): string[] {
  const edges = new Set(other.edges.map(edgeId));
  const isExtra = (edge: FlowEdge) =>
    !edges.has(edgeId(edge)) && findNode(other, edge.from) && findNode(other, edge.to);
  return [
    ...flow.nodes.filter(({ id }) => !findNode(other, id)).map(({ id }) => `the node \`${id}\``),
    ...flow.edges
      .filter(isExtra)
      .map(({ from, port, to }) => `the edge from \`${from}\`${port ? ` by \`${port}\`` : ""} to \`${to}\``),
  ];
}

export function listChanges(before: Flow, after: Flow): Change[] {
  const changed = after.nodes.flatMap((node) => {
    const settings = differingSettings(findNode(before, node.id) ?? node, node, ["position"]);
    return settings ? [`${settings} of \`${node.id}\``] : [];
  });
  const own = differingSettings(before, after, ["nodes", "edges", "$schema"]);
  return [
    ...extras(after, before).map((text): Change => ({ verb: "Adds", text })),
    ...extras(before, after).map((text): Change => ({ verb: "Removes", text })),
    ...[...changed, ...(own ? [`the flow's ${own}`] : [])].map((text): Change => ({ verb: "Changes", text })),
  ];
}

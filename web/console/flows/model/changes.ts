// How one flow differs from another, in words. Where nodes stand makes no difference to a visitor, and is left out.

import { own } from "../../ui/json";
import { edgeId, type Flow, type FlowEdge, findNode } from "./flow";

export interface Change {
  verb: "Adds" | "Removes" | "Changes";
  text: string;
  /** The settings that it comes to. Undefined is a setting left at its default. */
  settings: { name: string; before?: unknown; after?: unknown }[];
}

const NOT_SETTINGS = ["id", "position", "nodes", "edges", "$schema"];

function differingSettings(before: object, after: object): Change["settings"] {
  return Object.keys({ ...before, ...after })
    .filter((name) => !NOT_SETTINGS.includes(name))
    .map((name) => ({ name, before: own(before, name), after: own(after, name) }))
    .filter(({ before, after }) => JSON.stringify(before) !== JSON.stringify(after));
}

/** What `flow` has and `other` lacks. */
function extras(verb: "Adds" | "Removes", flow: Flow, other: Flow): Change[] {
  const nodes = flow.nodes
    .filter(({ id }) => !findNode(other, id))
    .map((node): Change => {
      const settings = verb === "Adds" ? differingSettings({}, node) : differingSettings(node, {});
      return { verb, text: `the node \`${node.id}\``, settings };
    });
  const known = new Set(other.edges.map(edgeId));
  // The edges of a node that is removed go without saying. Those of a new one say where it stands.
  const isWorthSaying = ({ from, to }: FlowEdge) => verb === "Adds" || (findNode(other, from) && findNode(other, to));
  const edges = flow.edges
    .filter((edge) => !known.has(edgeId(edge)) && isWorthSaying(edge))
    .map(({ from, port, to }) => `the edge from \`${from}\`${port ? ` by \`${port}\`` : ""} to \`${to}\``);
  return [...nodes, ...edges.map((text) => ({ verb, text, settings: [] }))];
}

export function listChanges(before: Flow, after: Flow): Change[] {
  const change = (settings: Change["settings"], owner: string): Change[] => {
    const names = settings.map(({ name }) => `\`${name}\``).join(", ");
    return names ? [{ verb: "Changes", text: `${names} of ${owner}`, settings }] : [];
  };
  return [
    ...after.nodes.flatMap((node) =>
      change(differingSettings(findNode(before, node.id) ?? node, node), `\`${node.id}\``),
    ),
    ...change(differingSettings(before, after), "the flow"),
    ...extras("Removes", before, after),
    ...extras("Adds", after, before),
  ];
}

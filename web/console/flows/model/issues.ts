// What is wrong with a draft: problems, which keep it from being published, and warnings, which do not.

import type { Finding, FlowDraft, FunctionReport } from "../../api/types";
import { remedyOf } from "../../catalogue/remedies";
import { type Flow, type FlowNode, findNode, setSetting, strings } from "./flow";
import { UNFINISHED, unfinishedOf } from "./unfinished";

export interface Issue {
  tone: "danger" | "warning";
  /** The nodes that it concerns: none, if it is about the flow or the site. */
  nodes: string[];
  field?: string | null;
  message: string;
  fix?: string;
  /** The fix, where one press can make it. */
  repair?: { label: string; apply: (flow: Flow) => Flow };
  /** Where the fix is made, if not in the flow. */
  link?: { label: string; href: string };
}

interface Sources {
  site: string;
  /** What the server finds in the file itself. */
  stored: Pick<FlowDraft, "problems" | "warnings">;
  /** What the doctor finds by looking at the site. */
  findings: Finding[];
  functions: FunctionReport[];
}

/** Problems come first. */
export function listIssues(flow: Flow, { site, stored, findings, functions }: Sources): Issue[] {
  const unfinished = flow.nodes.flatMap((node) =>
    [...unfinishedOf(node)].map(([field, { problem }]) => ({ node: node.id, field, message: problem })),
  );
  // The server can only say that it does not know the field.
  const isExplained = ({ node, field }: Problem) => field === UNFINISHED && unfinished.some((it) => it.node === node);
  const advice = findings
    .filter(({ node, in_draft }) => node === null || in_draft)
    .map((finding): Issue => {
      const { node, subject, message, fix } = finding;
      const nodes =
        node === null ? flow.nodes.filter((it) => uses(it, subject, functions)).map(({ id }) => id) : [node];
      return { tone: "warning", nodes, message, fix, repair: repair(finding), link: remedyOf(site, finding) };
    });
  return [
    ...[...unfinished, ...stored.problems.filter((problem) => !isExplained(problem))].map(asIssue("danger")),
    ...stored.warnings.map(asIssue("warning")),
    ...advice,
  ];
}

type Problem = FlowDraft["problems"][number];

function asIssue(tone: Issue["tone"]) {
  return ({ node, field, message }: Problem): Issue => ({ tone, nodes: node === null ? [] : [node], field, message });
}

function uses(node: FlowNode, name: string, functions: FunctionReport[]): boolean {
  if (node.type === "widget_function") return node.function === name;
  if (node.type !== "widget_tools") return false;
  const allowed = strings(node.allowed_functions);
  if (allowed.length > 0) return allowed.includes(name);
  return functions.some((seen) => seen.name === name && seen.manifest?.callers.includes("ai"));
}

function repair({ node: id, subject, suggestion }: Finding): Issue["repair"] {
  if (id === null || suggestion === null) return undefined;
  const apply = (flow: Flow) => {
    const node = findNode(flow, id);
    if (node?.type === "widget_function") return setSetting(flow, id, "function", suggestion);
    const names = strings(node?.allowed_functions).map((name) => (name === subject ? suggestion : name));
    return setSetting(flow, id, "allowed_functions", [...new Set(names)]);
  };
  return { label: `Use “${suggestion}”`, apply };
}

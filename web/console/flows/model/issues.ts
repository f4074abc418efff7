// What is wrong with a draft: the server's problems, which keep it from being published, and the doctor's advice.

import type { Finding, FlowDraft, FunctionReport, Site } from "../../api/types";
import { functionPath } from "../../catalogue/queries";
import { barrier } from "../../catalogue/standing";
import { type Flow, type FlowNode, findNode, setSetting, strings } from "./flow";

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
  site: Site;
  problems: FlowDraft["problems"];
  findings: Finding[];
  functions: FunctionReport[];
  resources: { model: string | null } | undefined;
}

export function listIssues(flow: Flow, { site, problems, findings, functions, resources }: Sources): Issue[] {
  const issues: Issue[] = problems.map(({ node, field, message }) => ({
    tone: "danger",
    nodes: node === null ? [] : [node],
    field,
    message,
  }));
  const agents = flow.nodes.filter(({ type }) => type === "ai_agent").map(({ id }) => id);
  if (resources?.model === null && agents.length > 0) {
    const fix = "Start it with `--model PROVIDER:NAME`.";
    issues.push({ tone: "warning", nodes: agents, message: "The server has no model, so an AI agent fails.", fix });
  }
  for (const finding of findings.filter(({ node, in_draft }) => node === null || in_draft)) {
    const { node, subject, message, fix } = finding;
    const users = flow.nodes.filter((user) => uses(user, subject, functions)).map(({ id }) => id);
    issues.push({ tone: "warning", nodes: node === null ? users : [node], message, fix, repair: repair(finding) });
  }
  return [...issues, ...flow.nodes.flatMap((node) => barredFunctions(node, site, functions))];
}

/** The doctor reads declarations. A function that a node names can also be kept from it by the site's own policy. */
function barredFunctions(node: FlowNode, site: Site, functions: FunctionReport[]): Issue[] {
  const named = node.type === "widget_function" ? [node.function] : strings(node.allowed_functions);
  return functions.flatMap((report): Issue[] => {
    const reason = named.includes(report.name) && barrier(site, report, node.type === "widget_tools" ? "ai" : "flow");
    if (!reason) return [];
    const message = `${JSON.stringify(report.name)} will be refused: ${reason}.`;
    const link = { label: "Open its policy", href: functionPath(site.key, report.name) };
    return [{ tone: "warning", nodes: [node.id], message, link }];
  });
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

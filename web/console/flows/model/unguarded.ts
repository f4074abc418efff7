// The functions with which a flow's AI agent could change something, with nobody asked first.

import type { FunctionReport, Site } from "../../api/types";
import { mayCall } from "../../catalogue/standing";
import { type Flow, strings } from "./flow";

export function unguardedFunctions(site: Site, flow: Flow, functions: FunctionReport[]): FunctionReport[] {
  const allowLists = flow.nodes
    .filter(({ id, type }) => type === "widget_tools" && flow.edges.some(({ from }) => from === id))
    .map((node) => strings(node.allowed_functions));
  return functions.filter((report) => {
    const { name, model_name, manifest, policy } = report;
    if (!manifest || report.no_longer_declared) return false;
    // A policy under the name that a model sees binds the function too.
    const policies = [policy, ...functions.filter((other) => other.name === model_name).map((other) => other.policy)];
    const isOffered =
      allowLists.some((allowed) => allowed.length === 0 || allowed.includes(name)) &&
      mayCall(site, report, "ai") &&
      policies.every(({ off, callers }) => !off && (callers?.includes("ai") ?? true));
    const isGuarded =
      // The ready-made functions ask the visitor by themselves, before whatever could commit something.
      manifest.ready_made ||
      manifest.confirm ||
      policy.pinned?.confirm ||
      policies.some(({ confirm, approvers }) => confirm || approvers);
    return isOffered && !isGuarded && !(policy.pinned ?? manifest).read_only;
  });
}

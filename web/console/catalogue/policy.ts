import { queryOptions } from "@tanstack/react-query";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Policy } from "../api/types";
import type { EditRequest } from "../editing/save";
import { partOf } from "../editing/source";
import { findingsQuery, reportQuery } from "./queries";

const NO_RULES: Policy = { off: false, confirm: false, sensitive: false };

function policiesQuery(key: string) {
  return queryOptions({
    queryKey: ["policies", key],
    queryFn: async () => (await body(api.GET("/sites/{key}/policies", { params: { path: { key } } }))).items,
  });
}

/** What the forms for one function's rules and for its pin have in common. */
export function policyOf(key: string, name: string) {
  return {
    source: partOf(
      policiesQuery(key),
      (all): Policy => all.find((one) => one.name === name)?.policy ?? NO_RULES,
      (all, policy) => [...all.filter((one) => one.name !== name), { name, policy }],
    ),
    async send(request: EditRequest) {
      const params = { path: { key }, query: { name } };
      const { policy } = await body(api.POST("/sites/{key}/policies/edits", { params, ...request }));
      for (const query of [reportQuery, findingsQuery]) refresh(query(key).queryKey);
      return policy;
    },
  };
}

/** Changes one rule without a form. `from` is what the admin saw. */
export async function changeRule<Rule extends keyof Policy>(
  key: string,
  name: string,
  rule: Rule,
  from: Policy[Rule],
  to: Policy[Rule],
) {
  const { source, send } = policyOf(key, name);
  source.store(await send({ body: { changes: [{ path: [rule], from, to }] }, headers: {} }));
  await refresh(reportQuery(key).queryKey);
}

/** A function's name may be any text, and the dots in a draft's name must be its own. */
export const draftName = (name: string) => encodeURIComponent(name).replaceAll(".", "%2E");

import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { TextField } from "../ui/Form";
import { money } from "../ui/money";
import { Notice } from "../ui/states";
import { Section } from "./parts";

function budgetOf(key: string) {
  const params = { path: { key } };
  const queryFn = () => body(api.GET("/sites/{key}/budget", { params }));
  return editable({
    draft: `${key}.budget`,
    source: allOf(queryOptions({ queryKey: ["budget", key], queryFn })),
    read: ({ monthly }) => ({ monthly: String(monthly ?? "") }),
    write: ({ monthly }) => ({ monthly: monthly === "" ? null : Number(monthly) }),
    labels: { monthly: "Monthly budget" },
    show: (_, monthly) => (monthly ? money(Number(monthly)) : "No limit"),
    send: (request) => body(api.POST("/sites/{key}/budget/edits", { params, ...request })),
  });
}

function ThisMonth({ site }: { site: Site }) {
  const { data } = useQuery({
    queryKey: ["spending", site.key],
    queryFn: () => body(api.GET("/sites/{key}/spending", { params: { path: { key: site.key } } })),
    meta: { follows: ["spending"] },
  });
  if (!data) return null;
  const { cost, budget, state, unpriced_requests: unpriced } = data;
  const requests = unpriced === 1 ? "1 request" : `${unpriced.toLocaleString()} requests`;
  return (
    <Notice tone={state === "within" ? undefined : "warning"}>
      {unpriced > 0 && cost === 0
        ? "This month's cost is unknown."
        : `This month the site has spent ${money(cost)}${budget ? ` of ${money(budget)}` : ""}.`}
      {state === "spent" && " The AI has stopped, and conversations go to the team."}
      {unpriced > 0 && ` Not counted: ${requests} to a model that has no prices, or that reports no tokens.`}
    </Notice>
  );
}

export function SiteSpending({ site }: { site: Site }) {
  return (
    <Section
      title="Budget"
      lead="The AI's answers, suggestions, tests and scenarios all count, at the prices that you entered with each model."
    >
      <ThisMonth site={site} />
      <EditForm editable={budgetOf(site.key)}>
        {({ text }) => (
          <TextField
            {...text("monthly")}
            type="number"
            min={0}
            step="any"
            inputMode="decimal"
            hint="In the currency of your models' prices. Admins are warned at 80%. At 100% the AI stops until the month ends (UTC), and conversations go to the team. Empty is no limit."
          />
        )}
      </EditForm>
    </Section>
  );
}

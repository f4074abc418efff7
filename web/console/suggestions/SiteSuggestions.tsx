import { queryOptions } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { Section } from "../settings/parts";
import { CheckField } from "../ui/Form";

function settingsOf(key: string) {
  const params = { path: { key } };
  const queryFn = () => body(api.GET("/sites/{key}/suggestions", { params }));
  return editable({
    draft: `${key}.suggestions`,
    source: allOf(queryOptions({ queryKey: ["suggestion-settings", key], queryFn })),
    read: ({ enabled }) => ({ enabled }),
    write: (values) => values,
    labels: { enabled: "Members may ask for suggestions" },
    send: (request) => body(api.POST("/sites/{key}/suggestions/edits", { params, ...request })),
  });
}

export function SiteSuggestions({ site }: { site: Site }) {
  return (
    <Section
      title="Suggestions"
      lead={
        <>
          In a conversation, a member can ask for a reply, the next call, a summary or a translation. It takes a model,
          which you choose under <Link href={`/sites/${site.key}/agent`}>AI agent</Link>. The agent need not be
          published.
        </>
      }
    >
      <EditForm editable={settingsOf(site.key)}>
        {({ check }) => (
          <CheckField
            {...check("enabled")}
            hint="Each request sends the conversation to the model's provider, with its notes for a summary, and counts in the site's spending."
          />
        )}
      </EditForm>
    </Section>
  );
}

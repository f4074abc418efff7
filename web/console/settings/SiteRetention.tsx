import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { TextField } from "../ui/Form";
import { Notice } from "../ui/states";
import { Section } from "./parts";

const LONGEST_DAYS = 3_650;
const inWords = (days: number) => (days === 1 ? "1 day" : `${days} days`);

function retentionOf(key: string) {
  const params = { path: { key } };
  const queryFn = () => body(api.GET("/sites/{key}/retention", { params }));
  return editable({
    draft: `${key}.retention`,
    source: allOf(queryOptions({ queryKey: ["retention", key], queryFn })),
    read: ({ days }) => ({ days: String(days ?? "") }),
    write: ({ days }) => ({ days: Number(days) || null }),
    labels: { days: "Days to keep a conversation" },
    show: (_, days) => (days ? inWords(Number(days)) : "For good"),
    send: (request) => body(api.POST("/sites/{key}/retention/edits", { params, ...request })),
  });
}

function askBeforeErasing(values: { days: string }, saved: { days: number | null }) {
  const days = Number(values.days);
  if (!days || days >= (saved.days ?? Infinity)) return undefined;
  return {
    title: `Erase what is older than ${inWords(days)}?`,
    submit: "Erase older conversations",
    text: "Older conversations, with their files and traces, are erased within 10 minutes and cannot be brought back.",
  };
}

export function SiteRetention({ site }: { site: Site }) {
  return (
    <Section
      title="Retention"
      lead="To export, erase or block one visitor, find them under Visitors, or open a conversation of theirs."
    >
      <EditForm editable={retentionOf(site.key)} confirm={askBeforeErasing}>
        {({ text }, { days }) => (
          <>
            <Notice>
              {days
                ? `A conversation is erased ${inWords(days)} after its last activity.`
                : "Conversations are kept until you erase them."}
            </Notice>
            <TextField
              {...text("days")}
              type="number"
              min={1}
              max={LONGEST_DAYS}
              hint="Counted from its last activity, whether or not it is resolved. Empty keeps it for good."
            />
          </>
        )}
      </EditForm>
    </Section>
  );
}

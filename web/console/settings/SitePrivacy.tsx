import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { ConfirmDialog } from "../ui/Dialog";
import { Form, TextField, text } from "../ui/Form";
import { Loaded, Notice } from "../ui/states";
import { Section } from "./parts";

const LONGEST_DAYS = 3_650;
const inWords = (days: number) => (days === 1 ? "1 day" : `${days} days`);

export function SitePrivacy({ site: { key } }: { site: Site }) {
  const params = { path: { key } };
  const queryKey = ["retention", key];
  const query = useQuery({ queryKey, queryFn: () => body(api.GET("/sites/{key}/retention", { params })) });
  const [confirming, setConfirming] = useState<number>();

  async function store(days: number | null) {
    cache.setQueryData(queryKey, await body(api.PUT("/sites/{key}/retention", { params, body: { days } })));
  }

  async function save(form: FormData) {
    const days = Number(text(form, "days")) || null;
    if (days && days < (query.data?.days ?? Infinity)) setConfirming(days);
    else await store(days);
  }

  return (
    <Section
      title="Retention"
      lead="To export, erase or block one visitor, find them under Visitors, or open a conversation of theirs."
    >
      <Loaded query={query}>
        {({ days }) => (
          <Form action={save} submit="Save">
            <div role="status">
              <Notice>
                {days
                  ? `A conversation is erased ${inWords(days)} after its last activity.`
                  : "Conversations are kept until you erase them."}
              </Notice>
            </div>
            <TextField
              label="Days to keep a conversation"
              name="days"
              type="number"
              min={1}
              max={LONGEST_DAYS}
              hint="Counted from its last activity, whether or not it is resolved. Empty keeps it for good."
              defaultValue={days ?? ""}
            />
          </Form>
        )}
      </Loaded>
      {confirming && (
        <ConfirmDialog
          title={`Erase what is older than ${inWords(confirming)}?`}
          submit="Erase older conversations"
          action={() => store(confirming)}
          onClose={() => setConfirming(undefined)}
        >
          Older conversations, with their files and traces, are erased within 10 minutes and cannot be brought back.
        </ConfirmDialog>
      )}
    </Section>
  );
}

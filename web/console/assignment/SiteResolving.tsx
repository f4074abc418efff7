import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Site } from "../api/types";
import { EditForm } from "../editing/EditForm";
import { editable } from "../editing/save";
import { allOf } from "../editing/source";
import { Section } from "../settings/parts";
import { SelectField } from "../ui/Form";

const HOUR = 60;
const DAY = 24 * HOUR;
const CHOICES = [5, 15, 30, HOUR, 2 * HOUR, 4 * HOUR, 12 * HOUR, DAY, 2 * DAY, 3 * DAY, 7 * DAY, 14 * DAY, 30 * DAY];

function inWords(minutes: number): string {
  const count = (amount: number, unit: string) => `${amount} ${unit}${amount === 1 ? "" : "s"}`;
  if (minutes % DAY === 0) return count(minutes / DAY, "day");
  return minutes % HOUR === 0 ? count(minutes / HOUR, "hour") : count(minutes, "minute");
}

const asChoice = (minutes: number) => (minutes ? `After ${inWords(minutes)} without activity` : "Never");

function resolvingOf(key: string) {
  const params = { path: { key } };
  const queryFn = () => body(api.GET("/sites/{key}/resolving", { params }));
  return editable({
    draft: `${key}.resolving`,
    source: allOf(queryOptions({ queryKey: ["resolving", key], queryFn })),
    read: ({ idle_minutes }) => ({ minutes: String(idle_minutes ?? 0) }),
    write: ({ minutes }) => ({ idle_minutes: Number(minutes) || null }),
    labels: { minutes: "Resolve an idle conversation" },
    show: (_, minutes) => asChoice(Number(minutes)),
    send: (request) => body(api.POST("/sites/{key}/resolving/edits", { params, ...request })),
  });
}

function askBeforeResolving(values: { minutes: string }, saved: { idle_minutes: number | null }) {
  const minutes = Number(values.minutes);
  if (!minutes || minutes >= (saved.idle_minutes ?? Infinity)) return undefined;
  return {
    title: `Resolve what has been idle for ${inWords(minutes)}?`,
    submit: "Resolve idle conversations",
    text: "This includes the conversations that are idle already. Their visitors are sent nothing, and your webhooks hear of each.",
  };
}

export function SiteResolving({ site }: { site: Site }) {
  return (
    <Section
      title="Idle conversations"
      lead="Conversations in which nothing happens any more can resolve themselves. That keeps the inbox short, and lets reports count a returning visitor again."
    >
      <EditForm editable={resolvingOf(site.key)} confirm={askBeforeResolving}>
        {({ text, values }, saved) => {
          // The API takes any number of minutes.
          const choices = [...new Set([0, ...CHOICES, saved.idle_minutes ?? 0, Number(values.minutes)])];
          return (
            <SelectField
              {...text("minutes")}
              hint="Never while the visitor waits for a person, or while it is snoozed. Nobody is asked for a rating."
            >
              {choices
                .sort((one, other) => one - other)
                .map((minutes) => (
                  <option key={minutes} value={minutes}>
                    {asChoice(minutes)}
                  </option>
                ))}
            </SelectField>
          );
        }}
      </EditForm>
    </Section>
  );
}

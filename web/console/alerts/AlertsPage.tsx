import "./alerts.css";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import { usePreferences, useSession } from "../session/session";
import { Section } from "../settings/parts";
import { CheckField } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Failure, Loaded, Notice } from "../ui/states";
import { Devices } from "./Devices";
import { alertsQuery, type Choices } from "./queries";
import { ThisDevice } from "./ThisDevice";

const KINDS: [keyof Choices, string][] = [
  ["waiting", "A visitor waits, and nobody is assigned"],
  ["reply", "A visitor writes in a conversation of mine"],
  ["assignment", "A conversation is assigned to me"],
  ["mention", "A colleague mentions me in a note"],
  ["approval", "A call needs my approval"],
];

export function AlertsPage() {
  const query = useQuery(alertsQuery);
  const { data } = query;
  return (
    <>
      <PageHeader title="Alerts" lead="How Pagehand tells you that you are needed, at your desk or on your phone." />
      <Section title="Alert me when" lead="This holds on all your devices.">
        <Loaded query={query}>
          {({ choices }) =>
            KINDS.map(([name, label]) => <Choice key={name} name={name} label={label} choices={choices} />)
          }
        </Loaded>
        <UnansweredMail />
      </Section>
      <ThisDevice />
      {data && (data.devices.length > 0 || data.choices.available_by_push) && (
        <Section title="Your devices" lead="These are alerted while the console is closed, until you sign out there.">
          <Devices devices={data.devices} />
          <Choice
            name="preview"
            label="Show names and messages"
            hint="Turn this off if others can see your lock screen."
            choices={data.choices}
          />
          <Choice
            name="available_by_push"
            label="Count me as available while the console is closed"
            hint="Visitors are told that the team is there, and conversations can be assigned to you. Away and a site's hours still hold."
            choices={data.choices}
          />
          {data.choices.available_by_push && !(data.choices.waiting && data.devices.some(({ error }) => !error)) && (
            <Notice tone="warning">
              You do not count as available now. That needs a device that works, and alerts for a visitor who waits.
            </Notice>
          )}
        </Section>
      )}
    </>
  );
}

interface ChoiceProps {
  name: keyof Choices;
  label: string;
  hint?: string;
  choices: Choices;
}

function Choice({ name, choices, ...words }: ChoiceProps) {
  const [wanted, setWanted] = useState<boolean>();
  const change = useMutation({
    // Quick presses reach the server in the order in which they were made.
    scope: { id: "alerts" },
    mutationFn: (on: boolean) => body(api.PATCH("/alerts", { body: { [name]: on } })),
    onSuccess: (settings) => cache.setQueryData(alertsQuery.queryKey, settings),
  });
  return (
    <>
      <CheckField
        {...words}
        checked={wanted ?? choices[name]}
        onChange={({ target: { checked } }) => {
          setWanted(checked);
          change.mutate(checked, { onSettled: () => setWanted(undefined) });
        }}
      />
      <Failure error={change.error} />
    </>
  );
}

function UnansweredMail() {
  const { member, mail } = useSession();
  const preferences = usePreferences();
  const [wanted, setWanted] = useState<boolean>();
  return (
    mail && (
      <>
        <CheckField
          label="E-mail me when a conversation stays unanswered"
          checked={wanted ?? member.mail_unanswered}
          onChange={({ target: { checked } }) => {
            setWanted(checked);
            preferences.mutate({ mail_unanswered: checked }, { onSettled: () => setWanted(undefined) });
          }}
        />
        <Failure error={preferences.error} />
      </>
    )
  );
}

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { chime, useDesktopNotifications, useSound } from "../alerts/signals";
import { tokensQuery } from "../api/accounts";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import { useSingleKeys } from "../commands/commands";
import { usePreferences, useSession } from "../session/session";
import { CheckField, Form, NewPasswordField, TextField, text } from "../ui/Form";
import { Keys } from "../ui/keys";
import { PageHeader } from "../ui/PageHeader";
import { Failure } from "../ui/states";
import { Section } from "./parts";

export function AccountPage() {
  const { member } = useSession();
  const [singleKeys, setSingleKeys] = useSingleKeys();
  return (
    <>
      <PageHeader title="Your account" lead={`Signed in as ${member.name}, ${member.email}.`} />
      <Alerts />
      <Section
        title="Keyboard"
        lead={
          <>
            <Keys keys="Mod+K" /> lists every command with its shortcut.
          </>
        }
      >
        <CheckField
          label="Single-key shortcuts"
          hint="They work while you are not typing in a field. Turn them off if you use speech input."
          checked={singleKeys}
          onChange={({ target }) => setSingleKeys(() => target.checked)}
        />
      </Section>
      <Password />
    </>
  );
}

function Password() {
  const { member } = useSession();
  const tokens =
    useQuery(tokensQuery).data?.filter((token) => token.member.id === member.id && !token.expires_at) ?? [];

  async function change(form: FormData) {
    const change = { current: text(form, "current"), new: text(form, "new"), keep_tokens: form.has("keep_tokens") };
    await body(api.POST("/session/password", { body: change }));
    await cache.invalidateQueries(tokensQuery);
  }

  return (
    <Section title="Password" lead="Changing it signs you out everywhere else, and revokes your tokens.">
      <Form action={change} submit="Change password" done="Your password is changed." clearWhenDone>
        <TextField label="Current password" name="current" type="password" autoComplete="current-password" required />
        <NewPasswordField label="New password" name="new" required />
        {tokens.length > 0 && (
          <CheckField
            label="Keep my tokens"
            name="keep_tokens"
            hint={`Only if you made every one of them: ${tokens.map(({ name }) => name).join(", ")}.`}
          />
        )}
      </Form>
    </Section>
  );
}

function Alerts() {
  const { member, mail } = useSession();
  const [sound, setSound] = useSound();
  const desktop = useDesktopNotifications();
  const preferences = usePreferences();
  const [wanted, setWanted] = useState<boolean>();
  return (
    <Section title="Alerts" lead="For a visitor who waits for a person, and a call that waits for your approval.">
      <CheckField
        label="Play a sound"
        hint="In this browser, unless you are looking at that conversation."
        checked={sound}
        onChange={({ target: { checked } }) => {
          setSound(() => checked);
          if (checked) chime();
        }}
      />
      <CheckField
        label="Show desktop notifications"
        hint={
          desktop.blocked
            ? "This browser does not allow them here. They need HTTPS, and your permission in its site settings."
            : "In this browser, while you are in another tab or program."
        }
        checked={desktop.on}
        disabled={desktop.blocked}
        onChange={({ target }) => desktop.turn(target.checked)}
      />
      {mail && (
        <CheckField
          label="E-mail me when a chat stays unanswered"
          checked={wanted ?? member.mail_unanswered}
          onChange={({ target: { checked } }) => {
            setWanted(checked);
            preferences.mutate({ mail_unanswered: checked }, { onSettled: () => setWanted(undefined) });
          }}
        />
      )}
      <Failure error={preferences.error} />
    </Section>
  );
}

import { useState } from "react";
import { chime, useDesktopNotifications, useSound } from "../alerts/signals";
import { useSingleKeys } from "../commands/commands";
import { usePreferences, useSession } from "../session/session";
import { SsoAccountCard } from "../sso/SsoAccountCard";
import { SecondFactor } from "../totp/SecondFactor";
import { CheckField } from "../ui/Form";
import { Keys } from "../ui/keys";
import { PageHeader } from "../ui/PageHeader";
import { Failure } from "../ui/states";
import { Password } from "./Password";
import { Section } from "./parts";
import { Sessions } from "./Sessions";

export function AccountPage() {
  const { member } = useSession();
  const [singleKeys, setSingleKeys] = useSingleKeys();
  return (
    <>
      <PageHeader title="Your account" lead={`Signed in as ${member.name}, ${member.email}.`} />
      <Alerts />
      <Password />
      <SsoAccountCard />
      <SecondFactor />
      <Sessions />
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
    </>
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

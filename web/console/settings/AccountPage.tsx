import { Bell } from "lucide-react";
import { Link } from "wouter";
import { useSingleKeys } from "../commands/commands";
import { useSession } from "../session/session";
import { SsoAccountCard } from "../sso/SsoAccountCard";
import { SecondFactor } from "../totp/SecondFactor";
import { CheckField } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Password } from "./Password";
import { Section } from "./parts";
import { Sessions } from "./Sessions";

export function AccountPage() {
  const { member } = useSession();
  const [singleKeys, setSingleKeys] = useSingleKeys();
  return (
    <>
      <PageHeader title="Your account" lead={`Signed in as ${member.name}, ${member.email}.`}>
        <Link className="button" href="/settings/alerts">
          <Bell /> Choose your alerts
        </Link>
      </PageHeader>
      <Password />
      <SsoAccountCard />
      <SecondFactor />
      <Sessions />
      <Section title="Keyboard" lead="Ctrl + K, or ⌘ K on a Mac, lists every command with its shortcut.">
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

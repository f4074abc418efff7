import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import { useSession } from "../session/session";
import { Section } from "../settings/parts";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Form, TextField, text } from "../ui/Form";
import { DisconnectDialog } from "./DisconnectDialog";
import { ssoAccountQuery, ssoNameQuery } from "./queries";
import { here, leaveFor } from "./trip";

export function SsoAccountCard() {
  const { member } = useSession();
  const name = useQuery(ssoNameQuery).data;
  const account = useQuery({ ...ssoAccountQuery, enabled: Boolean(name) }).data;
  const [dialog, setDialog] = useState<"connect" | "disconnect">();
  const close = () => setDialog(undefined);
  if (!name || !account) return null;

  return (
    <Section
      title="Single sign-on"
      lead={
        account.connected
          ? `You can sign in with ${name}${account.email ? `, as ${account.email}` : ""}.`
          : `Connect your account at ${name} to sign in with it.`
      }
    >
      {account.connected && !member.has_password ? (
        <p className="hint">It is your only way in, so it cannot be disconnected until you have a password.</p>
      ) : (
        <div className="settings-wrap">
          <Button onClick={() => setDialog(account.connected ? "disconnect" : "connect")}>
            {account.connected ? "Disconnect" : "Connect account"}
          </Button>
        </div>
      )}
      {dialog === "connect" && <ConnectDialog name={name} onClose={close} />}
      {dialog === "disconnect" && <DisconnectDialog member={member} onClose={close} />}
    </Section>
  );
}

function ConnectDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const { member } = useSession();

  async function leave(form: FormData) {
    const password = member.has_password ? text(form, "password") : undefined;
    const { url } = await body(api.POST("/session/sso-account/begin", { body: { password } }));
    leaveFor(url, { back: here(), connecting: true });
  }

  return (
    <Dialog title={`Connect your account at ${name}`} onClose={onClose}>
      <Form action={leave} submit="Continue" onCancel={onClose}>
        <p className="muted">The account that you sign in with there can then sign in here as you.</p>
        {member.has_password && (
          <TextField
            label="Your Pagehand password"
            name="password"
            type="password"
            autoComplete="current-password"
            hint={`Unless the account has ${member.email} as its verified address, a new password disconnects it.`}
            required
          />
        )}
      </Form>
    </Dialog>
  );
}

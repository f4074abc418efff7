import "./sso.css";
import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Stethoscope, Trash2 } from "lucide-react";
import { useState } from "react";
import { membersQuery } from "../api/accounts";
import { refresh } from "../api/cache";
import { api, body, deletion } from "../api/client";
import type { SsoProvider, SsoSettings } from "../api/types";
import { CreateForm } from "../editing/CreateForm";
import { Section } from "../settings/parts";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { ConfirmDialog, Dialog } from "../ui/Dialog";
import { TextField, useSubmit } from "../ui/Form";
import { Failure, Loaded, Notice } from "../ui/states";
import { ssoSettingsQuery } from "./queries";

const LABELS = { name: "Name", issuer: "Issuer", client_id: "Client ID", client_secret: "Client secret" };

export function SsoProviderCard() {
  const [editing, setEditing] = useState(false);
  return (
    <Section
      title="Single sign-on"
      lead="Members sign in with Google, Microsoft Entra, Keycloak or any other OpenID Connect provider. Only those whom you have invited get in."
    >
      <Loaded query={useQuery(ssoSettingsQuery)}>
        {(settings) => (
          <>
            {settings.provider ? (
              <Provider provider={settings.provider} url={settings.redirect_url} onEdit={() => setEditing(true)} />
            ) : (
              <div className="settings-wrap">
                <Button icon={Plus} onClick={() => setEditing(true)}>
                  Add provider
                </Button>
              </div>
            )}
            {editing && <ProviderDialog {...settings} onClose={() => setEditing(false)} />}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Provider({ provider, url, onEdit }: { provider: SsoProvider; url: string; onEdit: () => void }) {
  const [removing, setRemoving] = useState(false);
  const members = useQuery(membersQuery).data;
  const checking = useSubmit(() => body(api.POST("/sso/check")));

  async function remove() {
    await deletion(api.DELETE("/sso"));
    await refresh(["sso"]);
  }

  function edit() {
    checking.reset();
    onEdit();
  }

  return (
    <>
      <dl className="sso-facts">
        <dt>{LABELS.name}</dt>
        <dd>{provider.name}</dd>
        <dt>{LABELS.issuer}</dt>
        <dd>{provider.issuer}</dd>
        <dt>{LABELS.client_id}</dt>
        <dd>{provider.client_id}</dd>
        <dt>Redirect URI</dt>
        <dd>{url}</dd>
        <dt>Connected</dt>
        <dd>{members && `${members.filter((member) => member.has_sso).length} of ${members.length} on the team`}</dd>
      </dl>
      <Failure error={checking.error} />
      {checking.succeeded && (
        <div role="status">
          <Notice>
            {provider.name} answers, and did not refuse the client. To try a whole sign-in, connect your own account
            under Account.
          </Notice>
        </div>
      )}
      <div className="settings-wrap">
        <Button icon={Stethoscope} busy={checking.busy} onClick={() => checking.submit()}>
          Check
        </Button>
        <Button icon={Pencil} onClick={edit}>
          Change
        </Button>
        <Button icon={Trash2} onClick={() => setRemoving(true)}>
          Remove
        </Button>
      </div>
      {removing && (
        <ConfirmDialog
          title={`Remove ${provider.name}?`}
          submit="Remove provider"
          action={remove}
          onClose={() => setRemoving(false)}
        >
          Every member's account there is disconnected. Nobody is signed out, but those who have no password will need a
          new invitation link.
        </ConfirmDialog>
      )}
    </>
  );
}

function ProviderDialog({ provider, redirect_url, onClose }: SsoSettings & { onClose: () => void }) {
  const blank = { name: "", issuer: "", client_id: "", ...provider, client_secret: "" };

  async function send({ client_secret, ...values }: typeof blank) {
    await body(api.PUT("/sso", { body: { ...values, client_secret: client_secret || undefined } }));
    await refresh(["sso"]);
  }

  return (
    <Dialog title={provider ? "Change the provider" : "Add a provider"} onClose={onClose}>
      <CreateForm
        draft="sso"
        secret
        blank={blank}
        labels={LABELS}
        send={send}
        submit="Check and save"
        onCreated={onClose}
        onCancel={onClose}
      >
        {(fields) => {
          const isSame = provider?.issuer === fields.values.issuer && provider.client_id === fields.values.client_id;
          return (
            <>
              <p className="muted">At the provider, register a web application with this redirect URI.</p>
              <Copyable label="Redirect URI" text={redirect_url} />
              <TextField
                {...fields.text("name")}
                hint={`The sign-in page says “Continue with ${fields.values.name.trim() || "…"}”.`}
                maxLength={40}
                required
              />
              <TextField
                {...fields.text("issuer")}
                type="url"
                hint="Such as https://accounts.google.com, https://login.microsoftonline.com/TENANT_ID/v2.0 or https://HOST/realms/REALM."
                required
              />
              <TextField {...fields.text("client_id")} autoComplete="off" spellCheck={false} required />
              <TextField
                {...fields.text("client_secret")}
                type="password"
                autoComplete="new-password"
                hint={isSame ? "Leave it empty to keep the saved one." : undefined}
                required={!isSame}
              />
              {provider && !isSame && (
                <Notice tone="warning">Another issuer or client ID disconnects every member's account.</Notice>
              )}
            </>
          );
        }}
      </CreateForm>
    </Dialog>
  );
}

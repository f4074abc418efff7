import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "../api/cache";
import { api, body, deletion } from "../api/client";
import type { MailServer, SmtpStatus } from "../api/types";
import { CreateForm } from "../editing/CreateForm";
import { sessionQuery, useSession } from "../session/session";
import { Section } from "../settings/parts";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmDialog, Dialog } from "../ui/Dialog";
import { Form, TextField, text } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Loaded, Notice } from "../ui/states";
import { Time } from "../ui/time";
import { MailAccounts } from "./MailAccounts";
import { smtpQuery } from "./queries";
import { ServerFields } from "./ServerFields";
import { partsOf, SERVER_LABELS, urlOf, valuesOf } from "./servers";
import { submit } from "./signIn";

export function MailPage() {
  return (
    <>
      <PageHeader
        title="E-mail"
        lead="How e-mail is sent, for all sites. To receive it, connect a mailbox under Site, E-mail and Telegram."
      />
      <Loaded query={useQuery(smtpQuery)}>{(smtp) => <Sending smtp={smtp} />}</Loaded>
      <MailAccounts />
    </>
  );
}

function Sending({ smtp }: { smtp: SmtpStatus }) {
  const [editing, setEditing] = useState(false);
  return (
    <Section title="SMTP server" lead="It carries replies to visitors, and invitations and alerts to the team.">
      {smtp.server ? (
        <>
          <ServerCard smtp={smtp} server={smtp.server} onEdit={() => setEditing(true)} />
          <TestMail />
        </>
      ) : (
        <>
          <Notice>None is set, so no e-mail is sent.</Notice>
          <div className="settings-wrap">
            <Button look="primary" icon={Plus} onClick={() => setEditing(true)}>
              Set an SMTP server
            </Button>
          </div>
        </>
      )}
      {editing && <SmtpDialog smtp={smtp} onClose={() => setEditing(false)} />}
    </Section>
  );
}

function ServerCard({ smtp, server, onEdit }: { smtp: SmtpStatus; server: MailServer; onEdit: () => void }) {
  const [removing, setRemoving] = useState(false);
  const { host, user } = partsOf(server);

  async function remove() {
    await deletion(api.DELETE("/smtp"));
    await Promise.all([refresh(smtpQuery.queryKey), refresh(sessionQuery.queryKey)]);
  }

  return (
    <article className="channel" aria-label={host}>
      <header>
        <strong className="truncate">{host}</strong>
        <span role="status">
          {smtp.failed_at ? <Badge tone="danger">Not working</Badge> : <Badge tone="success">On</Badge>}
        </span>
      </header>
      <p className="muted">
        E-mail comes from {smtp.from}.{user && user !== smtp.from && ` Pagehand signs in as ${user}.`}
      </p>
      {smtp.failed_at && (
        <Notice tone="warning">
          Since <Time at={smtp.failed_at} format="moment" />: {smtp.last_error}
        </Notice>
      )}
      {smtp.set_by_flags ? (
        <p className="hint">
          It is set by <code>--smtp-url</code>, so it cannot be changed here.
        </p>
      ) : (
        <div className="settings-wrap">
          <Button icon={Pencil} onClick={onEdit}>
            Change
          </Button>
          <Button icon={Trash2} onClick={() => setRemoving(true)}>
            Remove
          </Button>
        </div>
      )}
      {removing && (
        <ConfirmDialog
          title="Remove the SMTP server?"
          submit="Remove"
          action={remove}
          onClose={() => setRemoving(false)}
        >
          No replies, invitations or alerts will be mailed until you set another.
        </ConfirmDialog>
      )}
    </article>
  );
}

function TestMail() {
  const send = (form: FormData) =>
    body(api.POST("/smtp/test", { body: { to: text(form, "to") } })).finally(() => refresh(smtpQuery.queryKey));
  return (
    <div className="mail-test">
      <Form
        action={send}
        submit="Send a test e-mail"
        done="The server took it. Check that it arrives, and not as spam."
      >
        <TextField
          label="Send a test e-mail to"
          name="to"
          type="email"
          defaultValue={useSession().member.email}
          required
        />
      </Form>
    </div>
  );
}

function SmtpDialog({ smtp: { server, from }, onClose }: { smtp: SmtpStatus; onClose: () => void }) {
  const blank = { ...valuesOf("smtp", server), from: from ?? "" };

  function send({ from, ...values }: typeof blank) {
    const user = values.user || (values.password && from);
    return submit(
      { for: "smtp", from },
      values,
      urlOf("smtp", { ...values, user }, server ? partsOf(server).path : ""),
    );
  }

  return (
    <Dialog title={server ? "Change the SMTP server" : "Set an SMTP server"} onClose={onClose}>
      <CreateForm
        draft="smtp"
        secret
        blank={blank}
        labels={{ ...SERVER_LABELS, from: "Sender's address" }}
        send={send}
        submit="Connect"
        onCreated={onClose}
        onCancel={onClose}
      >
        {(fields) => (
          <>
            <TextField
              {...fields.text("from")}
              type="email"
              placeholder="help@example.com"
              hint="The mail server must let you send from it."
              required
            />
            <ServerFields
              protocol="smtp"
              fields={fields}
              address={fields.values.from}
              hasPassword={blank.user !== ""}
            />
          </>
        )}
      </CreateForm>
    </Dialog>
  );
}

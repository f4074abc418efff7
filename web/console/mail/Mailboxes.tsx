import { Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Site, SiteChannel } from "../api/types";
import { ChannelCard } from "../channels/ChannelCard";
import { CreateForm } from "../editing/CreateForm";
import { useSession } from "../session/session";
import { Section } from "../settings/parts";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/Form";
import { Notice } from "../ui/states";
import { ServerFields } from "./ServerFields";
import { partsOf, SERVER_LABELS, urlOf, valuesOf } from "./servers";
import { putToUse, submit } from "./signIn";

type Mailbox = Extract<SiteChannel, { kind: "email" }>;

const POSTED = "posted";

export function Mailboxes({ site, channels }: { site: Site; channels: SiteChannel[] }) {
  const mailboxes = channels.filter((channel) => channel.kind === "email");
  const [editing, setEditing] = useState<{ mailbox?: Mailbox }>();
  const sendsMail = useSession().mail;
  return (
    <Section
      title="E-mail"
      lead="Visitors write to your mailbox, or answer an e-mail of yours. You reply from the inbox."
    >
      {mailboxes.length > 0 && !sendsMail && (
        <Notice tone="warning">
          Your replies cannot be mailed yet. <Link href="/settings/mail">Set an SMTP server</Link>.
        </Notice>
      )}
      {mailboxes.map((mailbox) => (
        <ChannelCard
          key={mailbox.id}
          channel={mailbox}
          title={mailbox.address}
          actions={
            <Button icon={Pencil} onClick={() => setEditing({ mailbox })}>
              Change
            </Button>
          }
        >
          <Source mailbox={mailbox} />
        </ChannelCard>
      ))}
      <div className="settings-wrap">
        <Button look={mailboxes.length === 0 ? "primary" : undefined} icon={Plus} onClick={() => setEditing({})}>
          {mailboxes.length === 0 ? "Connect a mailbox" : "Connect another mailbox"}
        </Button>
      </div>
      {editing && <MailboxDialog site={site.key} {...editing} onClose={() => setEditing(undefined)} />}
    </Section>
  );
}

function Source({ mailbox: { imap, site } }: { mailbox: Mailbox }) {
  if (!imap) return <PostingAddress site={site} />;
  const { host, user, path } = partsOf(imap);
  return (
    <p className="muted">
      New e-mail is read from {path || "the inbox"} of {user} at {host}.{" "}
      {imap.account && (
        <>
          Its sign-in is under <Link href="/settings/mail">Settings, E-mail</Link>.
        </>
      )}
    </p>
  );
}

function PostingAddress({ site }: { site: string }) {
  const url = `${useSession().public_url}/api/v1/sites/${site}/inbound-mail`;
  return (
    <>
      <p className="muted">
        Have your mail server post each message here as <code>message/rfc822</code>, with an API token.
      </p>
      <Copyable label="Where to post e-mail" text={url} />
    </>
  );
}

function MailboxDialog({ site, mailbox, onClose }: { site: string; mailbox?: Mailbox; onClose: () => void }) {
  const imap = mailbox?.imap;
  const blank = {
    ...valuesOf("imap", imap),
    ...(imap === null && { way: POSTED }),
    address: mailbox?.address ?? "",
    folder: imap ? partsOf(imap).path : "",
  };

  function send({ address, folder, ...values }: typeof blank) {
    const purpose = { for: "mailbox" as const, site, address, folder: folder.trim() || undefined };
    if (values.way === POSTED) return putToUse(purpose, {});
    return submit(purpose, values, urlOf("imap", { ...values, user: values.user || address }));
  }

  return (
    <Dialog title={mailbox ? `Change ${mailbox.address}` : "Connect a mailbox"} onClose={onClose}>
      <CreateForm
        draft={`${site}.mailbox.${mailbox?.id ?? "new"}`}
        secret
        blank={blank}
        labels={{ ...SERVER_LABELS, address: "Address", folder: "Folder" }}
        send={send}
        submit="Connect"
        onCreated={onClose}
        onCancel={onClose}
      >
        {(fields) => (
          <>
            {!mailbox && (
              <TextField
                {...fields.text("address")}
                type="email"
                placeholder="help@example.com"
                hint="Only e-mail that arrives from now on is read. Nothing in the mailbox is deleted or changed."
                required
              />
            )}
            <ServerFields
              protocol="imap"
              fields={fields}
              address={fields.values.address}
              hasPassword={imap?.account === null}
            >
              <option value={POSTED}>Not at all: my mail server posts the mail</option>
            </ServerFields>
            {fields.values.way === POSTED ? (
              <PostingAddress site={site} />
            ) : (
              <TextField {...fields.text("folder")} placeholder="INBOX" />
            )}
          </>
        )}
      </CreateForm>
    </Dialog>
  );
}

import { useState } from "react";
import { refresh } from "../../api/cache";
import { api, body } from "../../api/client";
import type { Webhook, WebhookEvent } from "../../api/types";
import { CreateForm } from "../../editing/CreateForm";
import { same } from "../../editing/changes";
import { EditForm } from "../../editing/EditForm";
import type { Fields } from "../../editing/fields";
import { editable } from "../../editing/save";
import { itemOf } from "../../editing/source";
import { Dialog } from "../../ui/Dialog";
import { TextField } from "../../ui/Form";
import { Choices } from "../Choices";
import { SecretDialog } from "../parts";
import { webhooksQuery } from "./queries";

const EVENTS: Record<WebhookEvent, string> = {
  "conversation.created": "A conversation began.",
  "conversation.handed_off": "A flow or the AI agent asked for a person.",
  "conversation.joined": "A member joined.",
  "conversation.left": "A member left.",
  "conversation.resolved": "It was resolved.",
  "conversation.rated": "The visitor said whether they were helped.",
  "conversation.tags_changed": "A tag was added or removed.",
  "conversation.priority_changed": "Its priority was changed.",
  "message.created": "Anyone wrote a message. Notes are not sent.",
  "call.ended": "A call reached its final status.",
};

export const SECRET_USE = "Verify each request with it, using any Standard Webhooks library.";

const webhookDraft = (site: string, id = "new") => `${site}.webhook.${id}`;

type WebhookValues = Pick<Webhook, "url" | "events">;

const LABELS = { url: "URL", events: "Events" };

function webhookOf(site: string, id: string) {
  return editable({
    draft: webhookDraft(site, id),
    // The path of a URL is often one.
    secret: true,
    source: itemOf(webhooksQuery(site), (webhook) => webhook.id === id),
    read: ({ url, events }): WebhookValues => ({ url, events: events.toSorted() }),
    write: ({ url, events }, saved) => ({ url, events: same(events, saved.events.toSorted()) ? saved.events : events }),
    labels: LABELS,
    send: (request) => body(api.POST("/webhooks/{id}/edits", { params: { path: { id } }, ...request })),
  });
}

/** Edits a webhook, or adds one when none is given. */
export function WebhookDialog({ site, webhook, onClose }: { site: string; webhook?: Webhook; onClose: () => void }) {
  const [secret, setSecret] = useState<string>();

  function added({ secret }: { secret: string }) {
    setSecret(secret);
    refresh(webhooksQuery(site).queryKey);
  }

  return secret ? (
    <SecretDialog title="Signing secret" secret={secret} onClose={onClose}>
      {SECRET_USE}
    </SecretDialog>
  ) : (
    <Dialog title={webhook ? "Edit webhook" : "Add a webhook"} onClose={onClose}>
      {webhook ? (
        <EditForm editable={webhookOf(site, webhook.id)} onClose={onClose}>
          {(fields) => <WebhookFields {...fields} />}
        </EditForm>
      ) : (
        <CreateForm
          draft={webhookDraft(site)}
          secret
          blank={{ url: "", events: [] } as WebhookValues}
          labels={LABELS}
          send={(values, headers) =>
            body(api.POST("/sites/{key}/webhooks", { params: { path: { key: site } }, headers, body: values }))
          }
          submit="Add webhook"
          onCreated={added}
          onCancel={onClose}
        >
          {(fields) => <WebhookFields {...fields} />}
        </CreateForm>
      )}
    </Dialog>
  );
}

function WebhookFields({ values, set, text }: Fields<WebhookValues>) {
  return (
    <>
      <TextField
        {...text("url")}
        type="url"
        placeholder="https://example.com/hooks/pagehand"
        hint="A private address needs the server's allow-network setting."
        required
      />
      <Choices legend={LABELS.events} options={EVENTS} chosen={values.events} onChange={(events) => set({ events })} />
    </>
  );
}

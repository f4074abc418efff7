import { useState } from "react";
import { cache } from "../../api/cache";
import { api, body } from "../../api/client";
import type { Webhook, WebhookEvent } from "../../api/types";
import { Dialog } from "../../ui/Dialog";
import { Form, TextField, text } from "../../ui/Form";
import { Choices } from "../Choices";
import { SecretDialog } from "../parts";
import { webhooksQuery } from "./queries";

const EVENTS: Record<WebhookEvent, string> = {
  "conversation.created": "A conversation began.",
  "conversation.handed_off": "A flow or the AI agent asked for a person.",
  "conversation.joined": "A member joined.",
  "conversation.left": "A member left.",
  "conversation.resolved": "It was resolved.",
  "message.created": "Anyone wrote a message. Notes are not sent.",
  "call.ended": "A call reached its final status.",
};

export const SECRET_USE = "Verify each request with it, using any Standard Webhooks library.";

/** Edits a webhook, or adds one when none is given. */
export function WebhookDialog({ site, webhook, onClose }: { site: string; webhook?: Webhook; onClose: () => void }) {
  const [secret, setSecret] = useState<string>();

  async function save(form: FormData) {
    const values = { url: text(form, "url"), events: form.getAll("events") as WebhookEvent[] };
    if (webhook) {
      await body(api.PATCH("/webhooks/{id}", { params: { path: { id: webhook.id } }, body: values }));
    } else {
      const added = await body(api.POST("/sites/{key}/webhooks", { params: { path: { key: site } }, body: values }));
      setSecret(added.secret);
    }
    await cache.invalidateQueries(webhooksQuery(site));
    if (webhook) onClose();
  }

  return secret ? (
    <SecretDialog title="Signing secret" secret={secret} onClose={onClose}>
      {SECRET_USE}
    </SecretDialog>
  ) : (
    <Dialog title={webhook ? "Edit webhook" : "Add a webhook"} onClose={onClose}>
      <Form action={save} submit={webhook ? "Save" : "Add webhook"} onCancel={onClose}>
        <TextField
          label="URL"
          name="url"
          type="url"
          placeholder="https://example.com/hooks/pagehand"
          hint="A private address needs the server's allow-network setting."
          defaultValue={webhook?.url}
          required
        />
        <Choices legend="Events" name="events" options={EVENTS} chosen={webhook?.events ?? []} />
      </Form>
    </Dialog>
  );
}

import { useMutation } from "@tanstack/react-query";
import { Pencil, Power, RotateCw, Send, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "../../api/cache";
import { api, body, deletion } from "../../api/client";
import type { Webhook } from "../../api/types";
import { BackLink } from "../../ui/BackLink";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { ConfirmDialog } from "../../ui/Dialog";
import { PageHeader } from "../../ui/PageHeader";
import { Failure, Notice } from "../../ui/states";
import { Section } from "../parts";
import { RotateDialog } from "../RotateDialog";
import { DeliveryLog } from "./DeliveryLog";
import { SECRET_USE, WebhookDialog } from "./WebhookDialog";

export function WebhookView({ webhook, back }: { webhook: Webhook; back: string }) {
  const { id, site, url, events, enabled } = webhook;
  const params = { path: { id } };
  const [asking, setAsking] = useState<"edit" | "rotate" | "delete">();
  const close = () => setAsking(undefined);
  const onSettled = () => refresh(["webhooks"]);
  const sendTest = useMutation({ mutationFn: () => body(api.POST("/webhooks/{id}/test", { params })), onSettled });
  const toggle = useMutation({
    mutationFn: () => body(api.PATCH("/webhooks/{id}", { params, body: { enabled: !enabled } })),
    onSettled,
  });
  const rotate = async (headers: Record<string, string>) =>
    (await body(api.POST("/webhooks/{id}/secret", { params, headers }))).secret;

  async function remove() {
    await deletion(api.DELETE("/webhooks/{id}", { params }));
    await refresh(["webhooks"]);
  }

  return (
    <>
      <BackLink href={back}>All webhooks</BackLink>
      <PageHeader title="Webhook" lead="What it is sent, and how each delivery went." />
      <Section title="Address and events" lead={<code className="settings-address">{url}</code>}>
        <div className="settings-wrap">
          {events.map((event) => (
            <Badge key={event}>{event}</Badge>
          ))}
        </div>
        {!enabled && <Notice tone="warning">It is off, and what happens meanwhile is not sent later.</Notice>}
        <Failure error={toggle.error ?? sendTest.error} />
        <div className="settings-wrap">
          <Button icon={Send} disabled={!enabled} busy={sendTest.isPending} onClick={() => sendTest.mutate()}>
            Send test
          </Button>
          <Button icon={Pencil} onClick={() => setAsking("edit")}>
            Edit
          </Button>
          <Button icon={Power} busy={toggle.isPending} onClick={() => toggle.mutate()}>
            {enabled ? "Turn off" : "Turn on"}
          </Button>
          <Button icon={RotateCw} onClick={() => setAsking("rotate")}>
            Rotate secret
          </Button>
          <Button icon={Trash2} onClick={() => setAsking("delete")}>
            Delete
          </Button>
        </div>
      </Section>
      <DeliveryLog webhook={webhook} />
      {asking === "edit" && <WebhookDialog site={site} webhook={webhook} onClose={close} />}
      {asking === "rotate" && (
        <RotateDialog name="signing secret" use={SECRET_USE} rotate={rotate} onClose={close}>
          For 24 hours, requests are signed with both the current secret and the new one.
        </RotateDialog>
      )}
      {asking === "delete" && (
        <ConfirmDialog title="Delete this webhook?" submit="Delete webhook" action={remove} onClose={close}>
          Its deliveries are deleted too, including those that have not been sent yet.
        </ConfirmDialog>
      )}
    </>
  );
}

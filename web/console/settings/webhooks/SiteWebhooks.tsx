import { useQuery } from "@tanstack/react-query";
import { ChevronRight, Plus, Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "wouter";
import type { Site, Webhook } from "../../api/types";
import { Avatar } from "../../ui/Avatar";
import { Badge } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Column } from "../../ui/Column";
import { PageHeader } from "../../ui/PageHeader";
import { Empty, Loaded } from "../../ui/states";
import { webhooksQuery } from "./queries";
import { WebhookDialog } from "./WebhookDialog";
import { WebhookView } from "./WebhookView";

export function SiteWebhooks({ site }: { site: Site }) {
  const [search] = useSearchParams();
  const base = `/sites/${site.key}/webhooks`;
  return (
    <Column>
      <Loaded query={useQuery(webhooksQuery(site.key))}>
        {(webhooks) => {
          const opened = webhooks.find(({ id }) => id === search.get("id"));
          if (opened) return <WebhookView key={opened.id} webhook={opened} back={base} />;
          return <WebhookList site={site} webhooks={webhooks} base={base} />;
        }}
      </Loaded>
    </Column>
  );
}

function WebhookList({ site, webhooks, base }: { site: Site; webhooks: Webhook[]; base: string }) {
  const [adding, setAdding] = useState(false);
  return (
    <>
      <PageHeader title="Webhooks" lead="Your backend gets a signed request when something happens on this site.">
        <Button look="primary" icon={Plus} onClick={() => setAdding(true)}>
          Add webhook
        </Button>
      </PageHeader>
      <div className="card">
        {webhooks.length === 0 ? (
          <Empty icon={WebhookIcon} title="No webhooks">
            Add one to hear of conversations, messages, calls and handoffs.
          </Empty>
        ) : (
          <ul className="settings-list">
            {webhooks.map(({ id, url, events, enabled }) => (
              <li key={id}>
                <Link href={`${base}?id=${id}`} className="settings-row">
                  <Avatar name={url} icon={WebhookIcon} />
                  <div>
                    <strong className="truncate">{url}</strong>
                    <span className="muted truncate">{events.join(", ")}</span>
                  </div>
                  {enabled ? <Badge tone="success">On</Badge> : <Badge>Off</Badge>}
                  <ChevronRight />
                </Link>
              </li>
            ))}
          </ul>
        )}
      </div>
      {adding && <WebhookDialog site={site.key} onClose={() => setAdding(false)} />}
    </>
  );
}

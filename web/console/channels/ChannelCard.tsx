import "./channels.css";
import { Unplug } from "lucide-react";
import { type ReactNode, useState } from "react";
import { refresh } from "../api/cache";
import { api, deletion } from "../api/client";
import type { SiteChannel } from "../api/types";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { Notice } from "../ui/states";
import { Time } from "../ui/time";
import { channelsQuery } from "./queries";

const STATUSES: Record<SiteChannel["status"], [Tone, string]> = {
  starting: ["neutral", "Connecting"],
  working: ["success", "Working"],
  failing: ["danger", "Not working"],
};

interface CardProps {
  channel: SiteChannel;
  title: string;
  /** Buttons that stand before Disconnect. */
  actions?: ReactNode;
  children?: ReactNode;
}

/** One bot or mailbox, inside the `Section` of its kind. */
export function ChannelCard({
  channel: { id, site, status, last_error, failed_at },
  title,
  actions,
  children,
}: CardProps) {
  const [asking, setAsking] = useState(false);
  const [tone, word] = STATUSES[status];

  async function remove() {
    await deletion(api.DELETE("/channels/{id}", { params: { path: { id } } }));
    await refresh(channelsQuery(site).queryKey);
  }

  return (
    <article className="channel" aria-label={title}>
      <header>
        <strong className="truncate">{title}</strong>
        <span role="status">
          <Badge tone={tone}>{word}</Badge>
        </span>
      </header>
      {children}
      {failed_at &&
        (status === "failing" ? (
          <Notice tone="warning">
            {last_error} Last tried: <Time at={failed_at} format="moment" />.
          </Notice>
        ) : (
          <p className="hint">
            Last error, <Time at={failed_at} format="moment" />: {last_error}
          </p>
        ))}
      <div className="settings-wrap">
        {actions}
        <Button icon={Unplug} onClick={() => setAsking(true)}>
          Disconnect
        </Button>
      </div>
      {asking && (
        <ConfirmDialog
          title={`Disconnect ${title}?`}
          submit="Disconnect"
          action={remove}
          onClose={() => setAsking(false)}
        >
          What visitors write there will no longer come to the inbox. The conversations that you have stay.
        </ConfirmDialog>
      )}
    </article>
  );
}

import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { ChevronRight, Inbox, Redo2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "../../api/cache";
import { api, body } from "../../api/client";
import type { Delivery, DeliveryStatus, Webhook } from "../../api/types";
import { Value } from "../../calls/Value";
import { Badge, type Tone } from "../../ui/Badge";
import { Button } from "../../ui/Button";
import { Copyable } from "../../ui/Copyable";
import { isObject } from "../../ui/json";
import { Segmented } from "../../ui/Segmented";
import { Empty, Failure, Loaded, LoadMore } from "../../ui/states";
import { Time } from "../../ui/time";
import { deliveriesQuery } from "./queries";

const FILTERS = { all: "All", pending: "Pending", delivered: "Delivered", failed: "Failed" };
const TONES: Record<DeliveryStatus, Tone> = { pending: "warning", delivered: "success", failed: "danger" };

export function DeliveryLog({ webhook }: { webhook: Webhook }) {
  const [filter, setFilter] = useState<keyof typeof FILTERS>("all");
  const query = useInfiniteQuery(deliveriesQuery(webhook.id, filter === "all" ? undefined : filter));
  return (
    <>
      <div className="settings-toolbar">
        <h2>Deliveries</h2>
        <Segmented label="Status" options={FILTERS} value={filter} onChange={setFilter} />
      </div>
      <div className="card">
        <Loaded query={query}>
          {({ pages }) => {
            const deliveries = pages.flatMap(({ items }) => items);
            return deliveries.length === 0 ? (
              <Empty icon={Inbox} title={filter === "all" ? "No deliveries" : `No ${filter} deliveries`}>
                The log keeps the last 14 days.
              </Empty>
            ) : (
              <ul className="settings-list" aria-label="Deliveries">
                {deliveries.map((delivery) => (
                  <Row key={delivery.id} webhook={webhook} delivery={delivery} />
                ))}
              </ul>
            );
          }}
        </Loaded>
      </div>
      <LoadMore query={query} />
    </>
  );
}

function Row({ webhook, delivery }: { webhook: Webhook; delivery: Delivery }) {
  const { id, payload, status, tries, outcome, due_at, created_at } = delivery;
  const params = { path: { id: webhook.id, delivery: id } };
  const resend = useMutation({
    mutationFn: () => body(api.POST("/webhooks/{id}/deliveries/{delivery}/resend", { params })),
    onSettled: () => refresh(["webhooks"]),
  });
  return (
    <li>
      <details className="settings-disclosure">
        <summary className="settings-row">
          <ChevronRight />
          <div>
            <strong className="truncate">{isObject(payload) && String(payload.type)}</strong>
            <span className="muted truncate">
              <Time at={created_at} format="moment" />
              {outcome && ` · ${outcome}`}
            </span>
          </div>
          <Badge tone={TONES[status]}>{FILTERS[status]}</Badge>
        </summary>
        <div className="form">
          <Value value={{ "webhook-id": id }} />
          {tries.length > 0 && (
            <ol aria-label="Tries">
              {tries.map(({ ended_at, outcome }) => (
                <li key={ended_at} className="settings-address">
                  <span className="muted">
                    <Time at={ended_at} format="moment" />
                  </span>{" "}
                  · {outcome}
                </li>
              ))}
            </ol>
          )}
          <Copyable label="Body" text={JSON.stringify(payload, null, 2)} />
          <Failure error={resend.error} />
          <div className="form-actions">
            {due_at && outcome && (
              <span className="hint">
                Next try: <Time at={due_at} format="moment" />
              </span>
            )}
            <Button icon={Redo2} busy={resend.isPending} disabled={!webhook.enabled} onClick={() => resend.mutate()}>
              Resend
            </Button>
          </div>
        </div>
      </details>
    </li>
  );
}

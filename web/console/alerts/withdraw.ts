// A notification quotes its visitor and asks for something, so it goes once that is done, seen or erased.

import { useEffect, useEffectEvent, useRef } from "react";
import { useLocation } from "wouter";
import type { Alert, Shown } from "../../shared/alerts";
import { api, body, MOST_ITEMS } from "../api/client";
import type { ToConsole } from "../api/types";
import { installedWorker, onWorkerMessage } from "../install/worker";
import { useAttention } from "../ui/attention";

/** A list that was being read as an alert came does not have its subject yet. */
const LIST_LAG_MS = 10_000;

async function notifications(): Promise<Notification[]> {
  const worker = await installedWorker();
  // Safari on an iPhone has the worker without its notifications, until the console is on the Home Screen.
  return (await worker?.getNotifications?.().catch(() => undefined)) ?? [];
}

export async function withdraw(isOver: (shown: Shown) => boolean) {
  for (const notification of await notifications()) if (isOver(notification.data)) notification.close();
}

/** Withdraws those of a kind whose conversation or call is no longer among `open`, which is undefined while unknown. */
export function useWithdrawMet(kind: Alert["kind"], open: string[] | undefined) {
  const before = useRef<string[]>([]);
  useEffect(() => {
    if (!open) return;
    const listed = before.current;
    before.current = open;
    withdraw(({ alert, shownAt }) => {
      // A summary is of several, and stands while any is open.
      const isAmong = (ids: string[]) => (alert.conversation ? ids.includes(alert.tag) : ids.length > 0);
      if (alert.kind !== kind || isAmong(open)) return false;
      return isAmong(listed) || shownAt < Date.now() - LIST_LAG_MS;
    });
  }, [kind, open]);
}

/** Withdraws those about the conversation that the member has in front of them. */
export function useWithdrawSeen() {
  const [location] = useLocation();
  const seen = useAttention() ? location : undefined;
  const withdrawSeen = useEffectEvent(() => withdraw(({ alert }) => `/inbox/${alert.conversation}` === seen));
  useEffect(() => {
    if (!seen) return;
    withdrawSeen();
    return onWorkerMessage(() => withdrawSeen());
  }, [seen]);
}

/** The server is asked, since a notification may have outlasted a time in which no console was open to be told. */
export async function withdrawGone({ type }: ToConsole) {
  if (type !== "erased" && type !== "resync") return;
  const about = (await notifications()).flatMap(({ data }) => (data as Shown).alert.conversation ?? []);
  if (about.length === 0) return;
  // After a failure, the next resync asks again.
  const gone = await body(api.POST("/gone", { body: { ids: about.slice(0, MOST_ITEMS) } })).catch(() => undefined);
  await withdraw(({ alert }) => gone?.ids.some((id) => id === alert.conversation) ?? false);
}

import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { api, body } from "../api/client";
import { approvalsQuery } from "../calls/approvals";
import { serviceWorker } from "../install/worker";
import { useFrames } from "../live/live";
import { useKeptSubscribed } from "./push";
import { useRaise } from "./raise";
import { useTabBadge } from "./signals";
import { useWithdrawMet, useWithdrawSeen, withdrawGone } from "./withdraw";

// A retry waits until its tab is in front, which is when the count is needed least. The cache's own comes regardless.
const IN_BACKGROUND = { retry: false };

/** How much is waiting for this member. It is also put on the tab, and notifications of what no longer waits go. */
export function useWaiting(): number {
  const { data: waiting } = useQuery({
    queryKey: ["waiting"],
    queryFn: async () => {
      const query = { status: "open", view: "waiting", limit: 30 } as const;
      const { items, next_cursor } = await body(api.GET("/conversations", { params: { query } }));
      if (next_cursor) return { count: (await body(api.GET("/inbox"))).waiting };
      return { count: items.length, all: items.map(({ id }) => id) };
    },
    meta: { follows: ["conversations"], urgent: true },
    ...IN_BACKGROUND,
  });
  const { data: approvals } = useQuery({ ...approvalsQuery, ...IN_BACKGROUND });
  const calls = useMemo(() => approvals?.items.map(({ id }) => id), [approvals]);
  useWithdrawMet("waiting", waiting?.all);
  useWithdrawMet("reply", waiting?.all);
  useWithdrawMet("approval", calls);

  const count = (waiting?.count ?? 0) + (calls?.length ?? 0);
  useTabBadge(count);
  return count;
}

/** Raises this member's alerts, on every page of the console. It draws nothing. */
export function Alerts() {
  const raise = useRaise();
  useFrames((frame) => (frame.type === "alert" ? raise(frame) : withdrawGone(frame)));
  useWithdrawSeen();
  useKeptSubscribed();
  useEffect(() => {
    serviceWorker();
  }, []);
  return null;
}

import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useLocation } from "wouter";
import { api, body } from "../api/client";
import type { Call, Conversation } from "../api/types";
import { approvalsQuery } from "../calls/approvals";
import { callerName } from "../calls/status";
import { useSession } from "../session/session";
import { hasAttention } from "../ui/attention";
import { chime, notify, useDesktopNotifications, useSound, useTabBadge } from "./signals";

// A retry waits until its tab is in front, which is when alerts are needed least. The cache's own comes regardless.
const IN_BACKGROUND = { retry: false };

/** Something that wants this member. */
interface Need {
  id: string;
  /** It is news again when this grows. */
  level: number;
  /** An old need can come into view as newer ones are met, which is no news. */
  at: string;
  conversation: string;
  /** Where a click on its notification leads. */
  path: string;
  title: string;
  text: string;
  /** Otherwise it is the whole team's, and does not disturb a member who is away. */
  personal: boolean;
}

function ofVisitor({ id, visitor, preview, unread, waiting_since, last_activity_at, assignee }: Conversation): Need {
  return {
    id: `${id} ${waiting_since}`,
    level: unread,
    at: last_activity_at,
    conversation: id,
    path: `/inbox/${id}`,
    title: visitor.label,
    text: preview?.author.kind === "visitor" ? preview.text : "Waiting for a person.",
    personal: assignee !== null,
  };
}

function ofApproval(call: Call): Need {
  const { id, created_at: at, conversation } = call;
  const text = `${callerName(call)} wants to run ${call.name}.`;
  const path = `/inbox/${conversation}?call=${id}`;
  return { id, level: 0, at, conversation, path, title: "A call needs your approval", text, personal: true };
}

/** Raises the alerts on every page of the console, and returns how much is waiting for this member. */
export function useAlerts(): number {
  const { data: waiting } = useQuery({
    queryKey: ["waiting"],
    queryFn: async () => {
      const query = { status: "open", view: "waiting", limit: 30 } as const;
      const { items, next_cursor } = await body(api.GET("/conversations", { params: { query } }));
      const count = next_cursor ? (await body(api.GET("/inbox"))).waiting : items.length;
      return { needs: items.map(ofVisitor), count };
    },
    meta: { follows: ["conversations"], urgent: true },
    ...IN_BACKGROUND,
  });
  const { data: approvals } = useQuery({ ...approvalsQuery, ...IN_BACKGROUND });
  useAnnouncements(waiting?.needs, waiting !== undefined && waiting.count > waiting.needs.length);
  useAnnouncements(approvals?.items.map(ofApproval), false);

  const count = (waiting?.count ?? 0) + (approvals?.items.length ?? 0);
  useTabBadge(count);
  return count;
}

/** Announces what is new since the last read. What the first read finds is only counted. */
function useAnnouncements(needs: Need[] | undefined, cutShort: boolean) {
  const { member } = useSession();
  const [location, navigate] = useLocation();
  const [sound] = useSound();
  const desktop = useDesktopNotifications();
  const [shown] = useState(() => new Map<string, Notification | undefined>());
  const known = useRef<{ levels: Map<string, number>; horizon: string }>(undefined);

  const announce = useEffectEvent((news: Need[]) => {
    const inSight = (need: Need) => hasAttention() && location === `/inbox/${need.conversation}`;
    const missed = news.filter((need) => !inSight(need) && (need.personal || !member.away));
    if (missed.length > 0 && sound) chime();
    if (!desktop.on || hasAttention()) return;
    for (const { id, title, text, path } of missed) {
      const notification = notify(title, { body: text, tag: id }, () => navigate(path, { state: {} }));
      shown.set(id, notification);
    }
  });

  // A notification quotes its visitor, so it goes with its need, which an erasure also ends.
  const withdraw = useEffectEvent((left: Need[]) => {
    for (const [id, notification] of shown) {
      if (left.some((need) => need.id === id)) continue;
      notification?.close();
      shown.delete(id);
    }
  });
  useEffect(() => withdraw(needs ?? []), [needs]);
  useEffect(() => () => withdraw([]), []);

  useEffect(() => {
    if (!needs) return;
    const before = known.current;
    known.current = {
      levels: new Map(needs.map(({ id, level }) => [id, level])),
      horizon: (cutShort && needs.at(-1)?.at) || "",
    };
    if (before)
      announce(needs.filter(({ id, level, at }) => at > before.horizon && level > (before.levels.get(id) ?? -1)));
  }, [needs, cutShort]);
}

import { useEffect, useRef, useState } from "react";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { Conversation, Entry } from "../api/types";
import { useFrames, useSocket } from "../live/live";
import { change, useActs } from "../sending/store";
import { useSession } from "../session/session";
import { useAttention, useVisible } from "../ui/attention";

const HOLDS_MS = 45_000;

/** Tells the team that this member has the conversation on their screen, and returns who else has. */
export function useLookers(conversation: string): { id: string; name: string }[] {
  const self = useSession().member.id;
  const socket = useSocket();
  const visible = useVisible();
  const [others, setOthers] = useState<{ id: string; name: string; until: number }[]>([]);

  useEffect(() => {
    if (!visible) return;
    const tell = (looking: boolean) => socket.send({ type: "looking", conversation, looking });
    const leave = () => tell(false);
    tell(true);
    addEventListener("pagehide", leave);
    return () => {
      removeEventListener("pagehide", leave);
      leave();
    };
  }, [socket, conversation, visible]);

  useFrames((frame) => {
    const repeat = () => visible && socket.send({ type: "looking", conversation, looking: true });
    if (frame.type === "resync" || frame.type === "ping") repeat();
    if (frame.type === "ping") setOthers((all) => all.filter(({ until }) => until > Date.now()));
    if (frame.type !== "looking" || frame.conversation !== conversation || frame.member.id === self) return;
    const { id, name } = frame.member;
    if (frame.looking && !others.some((other) => other.id === id)) repeat();
    const now = frame.looking ? [{ id, name, until: Date.now() + HOLDS_MS }] : [];
    setOthers((all) =>
      [...all.filter((other) => other.id !== id), ...now].sort((a, b) => a.name.localeCompare(b.name)),
    );
  });

  return others;
}

/** Marks the thread as read up to its last entry, while the member is in this tab and sees its end. */
export function useMarkRead({ id, unread, mentioned }: Conversation, entries: Entry[], atEnd: boolean) {
  const attentive = useAttention();
  const marked = useRef(0);
  const seq = entries.at(-1)?.seq ?? 0;
  const hasNews = unread > 0 || mentioned;
  // A server that was restored from a backup gives the same numbers out again.
  useFrames(({ type }) => {
    if (type === "resync") marked.current = 0;
  });
  useEffect(() => {
    if (!hasNews || !attentive || !atEnd || seq === marked.current) return;
    marked.current = seq;
    body(api.POST("/conversations/{id}/read", { params: { path: { id } }, body: { seq } })).then(
      () => {
        for (const key of [["conversation", id], ["conversations"], ["waiting"]]) refresh(key);
      },
      // The count stays, and the next look tries again.
      () => {
        marked.current = 0;
      },
    );
  }, [id, hasNews, seq, attentive, atEnd]);
}

/** A call that ended badly is reported on every screen, until the member has its conversation in front of them. */
export function useOutcomesSeen(conversation: string) {
  const unseen = useActs(conversation).filter(({ unseenOutcome }) => unseenOutcome);
  const visible = useVisible();
  useEffect(() => {
    if (visible) for (const act of unseen) change(act, { unseenOutcome: undefined });
  });
}

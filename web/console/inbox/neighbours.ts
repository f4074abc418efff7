import { useEffect, useRef } from "react";
import type { Conversation } from "../api/types";
import type { ListFilter } from "./queries";

/**
 * Finds the conversation after or before the selected one. Answering moves a row, and resolving takes it away, so once
 * that has happened it goes by where the row stood before.
 */
export function useNeighbours(conversations: Conversation[], selected: string | undefined, filter: ListFilter) {
  const row = conversations.find(({ id }) => id === selected);
  const of = JSON.stringify([selected, filter]);
  const rank = row && ((filter.order === "waiting" && row.waiting_since) || row.last_activity_at);
  const before = useRef<{ of: string; rank: string; ids: string[] }>(undefined);
  useEffect(() => {
    if (before.current?.of !== of) before.current = undefined;
    if (rank && (before.current?.rank ?? rank) === rank)
      before.current = { of, rank, ids: conversations.map(({ id }) => id) };
  });

  return (by: 1 | -1): Conversation | undefined => {
    const { ids = [] } = before.current ?? {};
    const place = ids.indexOf(selected ?? "");
    if (place < 0) return conversations[0];
    const candidates = by > 0 ? ids.slice(place + 1) : ids.slice(0, place).reverse();
    const listed = new Map(conversations.map((conversation) => [conversation.id, conversation]));
    const still = candidates.find((id) => listed.has(id));
    if (still) return listed.get(still);
    // What has been loaded, or has arrived, since.
    return row ? conversations[conversations.indexOf(row) + by] : conversations.at(by > 0 ? -1 : 0);
  };
}

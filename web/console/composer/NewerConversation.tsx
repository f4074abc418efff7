import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import type { Conversation } from "../api/types";
import { conversationsQuery } from "../inbox/queries";

/** Stands where a reply would be written, in a conversation that its visitor no longer sees. */
export function NewerConversation({ conversation: { visitor, channel } }: { conversation: Conversation }) {
  const newer = useInfiniteQuery(conversationsQuery({ visitor: visitor.id }))
    .data?.pages.flatMap(({ items }) => items)
    .find((other) => !other.superseded && other.channel === channel);
  return (
    <p className="composer-newer">
      The visitor no longer sees this conversation.{" "}
      {newer && <Link href={`/inbox/${newer.id}`}>Reply in their newer one</Link>}
    </p>
  );
}

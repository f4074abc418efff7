import { useEffect, useState } from "react";
import type { Author, Entry } from "../api/types";
import { useFrames } from "../live/live";
import { useSession } from "../session/session";

const TYPING_SHOWN_MS = 5_000;

/** Who is typing in a conversation, and what the AI agent has written so far. Neither is stored anywhere. */
export function useActivity(conversation: string, entries: Entry[]) {
  const { member } = useSession();
  const [typing, setTyping] = useState<{ author: Author; until: number }[]>([]);
  const [partial, setPartial] = useState<{ author: Author; text: string }>();

  useFrames((frame) => {
    if (frame.type === "resync") setPartial(undefined);
    if (!("author" in frame) || frame.conversation !== conversation) return;
    const { author } = frame;
    if (frame.type === "partial") setPartial(frame.text ? frame : undefined);
    else if (!isSame(author, { kind: "member", name: member.name })) {
      setTyping((all) => [
        ...all.filter((other) => !isSame(other.author, author)),
        { author, until: Date.now() + TYPING_SHOWN_MS },
      ]);
    }
  });

  useEffect(() => {
    const [oldest] = typing;
    if (!oldest) return;
    const timer = setTimeout(
      () => setTyping((all) => all.filter((other) => other !== oldest)),
      oldest.until - Date.now(),
    );
    return () => clearTimeout(timer);
  }, [typing]);

  // A message ends its author's typing, and replaces their partial reply.
  const [seen, setSeen] = useState(entries.length);
  if (entries.length !== seen) {
    const wrote = (author: Author) =>
      entries.slice(seen).some((entry) => entry.kind === "message" && isSame(entry.author, author));
    setSeen(entries.length);
    setTyping(typing.filter(({ author }) => !wrote(author)));
    if (partial && wrote(partial.author)) setPartial(undefined);
  }

  // A partial reply shows more than that, and so does the card of a call that the AI agent waits for.
  const showsMore = (author: Author) =>
    (partial && isSame(author, partial.author)) ||
    (author.kind === "ai" && entries.some(({ call }) => call?.caller === "ai" && call.status === "pending"));
  return { partial, typing: typing.map(({ author }) => author).filter((author) => !showsMore(author)) };
}

export function isSame(a: Author, b: Author): boolean {
  return a.kind === b.kind && a.name === b.name;
}

// Whether the member watches a conversation's page. It holds for one grant, and in one tab of the console: a reload goes
// on watching, but a page that was too much for one tab does not start by itself in the next.

import { useState } from "react";
import { api, body } from "../api/client";
import type { Conversation } from "../api/types";
import { grantOf } from "../page/access";
import { useSend } from "../sending/acts";
import { useCalls } from "../sending/calls";
import { useSession } from "../session/session";

const keyOf = (conversation: string) => `pagehand.watching.${conversation}`;

/** Where storage is denied, a reload needs one more press. */
function withStorage<T>(action: (storage: Storage) => T): T | undefined {
  try {
    return action(sessionStorage);
  } catch {
    return undefined;
  }
}

export type Watching = ReturnType<typeof useWatching>;

export function useWatching(conversation: Conversation) {
  const { id } = conversation;
  const member = useSession().member.id;
  const [send, run] = [useSend(id), useCalls(id)];
  const [watched, setWatched] = useState(() => withStorage((storage) => storage.getItem(keyOf(id))));
  const [isAsking, setAsking] = useState(false);
  const [problem, setProblem] = useState<string>();

  function watch(grant: string | undefined) {
    setWatched(grant);
    withStorage((storage) => (grant ? storage.setItem(keyOf(id), grant) : storage.removeItem(keyOf(id))));
  }

  async function ask() {
    setProblem(undefined);
    setAsking(true);
    if (!conversation.members.some((joined) => joined.id === member)) send({ kind: "join" });
    try {
      if ((await run("share_page", {}))?.status !== "ok") return;
      // What is cached may be from before the visitor's yes.
      watch(grantOf(await body(api.GET("/conversations/{id}", { params: { path: { id } } })), member)?.id);
    } catch (error) {
      setProblem((error as Error).message);
    } finally {
      setAsking(false);
    }
  }

  return {
    isOn: Boolean(watched) && watched === grantOf(conversation, member)?.id,
    isAsking,
    /** Why the last view stopped, if neither side had asked for that. */
    problem,
    ask,
    stop(why?: string) {
      watch(undefined);
      setProblem(why);
    },
  };
}

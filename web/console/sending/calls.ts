// A call is answered as soon as the server has it, and is then followed like anything else that changes. So one that
// waits for a person holds neither a connection nor its conversation's lane.

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { cache } from "../api/cache";
import { isRefusal } from "../api/client";
import type { Call } from "../api/types";
import { callQuery } from "../calls/queries";
import { functionsQuery } from "../inbox/queries";
import type { JsonObject } from "../ui/json";
import { onStoredChange } from "../ui/stored";
import { type Act, isUnfinished } from "./act";
import { useSend } from "./acts";
import { change, current, discard, useActs } from "./store";

/** Returns the function that runs a call. That gives the call once it has ended, or nothing if it was not sent. */
export function useCalls(conversation: string) {
  const send = useSend(conversation);
  return (name: string, values: JsonObject, suggestion?: string): Promise<Call | undefined> => {
    const declared = cache.getQueryData(functionsQuery(conversation).queryKey)?.items.find((one) => one.name === name);
    return ending(
      send({ kind: "call", name, suggestion, arguments: values }, { sensitive: declared?.sensitive ?? true }),
    );
  };
}

async function ending(act: Act): Promise<Call | undefined> {
  const finished = await new Promise<Act | null>((resolve) => {
    const unsubscribe = onStoredChange(check);
    function check() {
      const now = current(act);
      if (now && isUnfinished(now)) return;
      unsubscribe();
      resolve(now);
    }
    check();
  });
  if (!finished?.call) return undefined;
  return cache.fetchQuery(callQuery(act.conversation, finished.call)).catch(() => undefined);
}

function useCallOf(act: Act | undefined) {
  return useQuery({ ...callQuery(act?.conversation ?? "", act?.call ?? ""), enabled: act?.call !== undefined });
}

/** The member's latest call of a function in a conversation, or of one suggestion of it. */
export function useLastCall(conversation: string, name: string, suggestion?: string) {
  const act = useActs(conversation).findLast(
    ({ deed }) => deed.kind === "call" && deed.name === name && (!suggestion || deed.suggestion === suggestion),
  );
  return { act, call: useCallOf(act).data, busy: act !== undefined && isUnfinished(act) };
}

/** Follows a running call to its end. */
export function useFollowing(act: Act) {
  const { data, error } = useCallOf(act);
  useEffect(() => {
    if (isRefusal(error) && error.status === 404) discard(act);
    if (!data || data.status === "pending") return;
    change(act, { state: "done", unseenOutcome: data.status === "ok" ? undefined : data.status });
  }, [act, data, error]);
}

import { queryOptions, useMutation } from "@tanstack/react-query";
import { createContext, use } from "react";
import { cache } from "../api/cache";
import { api, body, isRefusal } from "../api/client";
import type { Preferences, Session } from "../api/types";

/** Null when nobody is signed in. */
export const sessionQuery = queryOptions({
  queryKey: ["session"],
  queryFn: (): Promise<Session | null> =>
    body(api.GET("/session")).catch((error) => {
      if (isRefusal(error) && error.status === 401) return null;
      throw error;
    }),
});

/** Starts or ends a session, forgetting what the previous member was shown. */
export async function switchSession(session: Session | null) {
  await cache.cancelQueries();
  cache.removeQueries({ predicate: (query) => query.queryKey[0] !== "session" });
  cache.setQueryData(sessionQuery.queryKey, session);
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("useSession needs a signed-in member");
  return session;
}

export function useIsAdmin(): boolean {
  return useSession().member.role === "admin";
}

export function usePreferences() {
  return useMutation({
    mutationFn: (change: Preferences) => body(api.PATCH("/session", { body: change })),
    onSuccess: (session) => cache.setQueryData(sessionQuery.queryKey, session),
  });
}

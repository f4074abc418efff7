import { useMutation } from "@tanstack/react-query";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";

export type Actions = ReturnType<typeof useActions>;

/** What a member can do to a conversation. One runs at a time, and `error` is the last one's. */
export function useActions(id: string) {
  const params = { path: { id } };
  const { mutate, isPending, variables, error } = useMutation({
    scope: { id },
    mutationFn: ({ request }: { name: string; request: () => Promise<unknown> }) => request(),
    onSettled: () => {
      for (const key of [["conversation", id], ["entries", id], ["conversations"]]) refresh(key);
    },
  });
  const simple = (name: "join" | "leave" | "resolve" | "wake") => () =>
    mutate({ name, request: () => body(api.POST(`/conversations/{id}/${name}`, { params })) });
  return {
    running: isPending ? variables.name : undefined,
    error,
    join: simple("join"),
    leave: simple("leave"),
    resolve: simple("resolve"),
    wake: simple("wake"),
    assign(member: string | null) {
      const request = () => body(api.POST("/conversations/{id}/assign", { params, body: { member } }));
      mutate({ name: "assign", request });
    },
    snooze(until: Date) {
      const request = () => body(api.POST("/conversations/{id}/snooze", { params, body: { until: until.toJSON() } }));
      mutate({ name: "snooze", request });
    },
  };
}

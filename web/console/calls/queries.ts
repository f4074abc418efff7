import { queryOptions } from "@tanstack/react-query";
import { api, body } from "../api/client";

/** It is read again with its conversation until it has ended. A later read would lose a sensitive result. */
export function callQuery(conversation: string, id: string) {
  return queryOptions({
    queryKey: ["conversation", conversation, "call", id],
    queryFn: () => body(api.GET("/calls/{id}", { params: { path: { id } } })),
    staleTime: ({ state }) => (state.data && state.data.status !== "pending" ? "static" : 0),
  });
}

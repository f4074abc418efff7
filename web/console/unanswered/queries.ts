import { queryOptions } from "@tanstack/react-query";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { UnansweredGroup } from "../api/types";

const DAY_MS = 24 * 60 * 60 * 1000;

export const unansweredQuery = (key: string, days: number, dismissed: boolean) =>
  queryOptions({
    queryKey: ["unanswered", key, days, dismissed],
    queryFn: () => {
      const query = { from: new Date(Date.now() - days * DAY_MS).toISOString(), dismissed };
      return body(api.GET("/sites/{key}/unanswered", { params: { path: { key }, query } }));
    },
    // A member's answer and a visitor's rating are changes of a conversation.
    meta: { follows: ["unanswered", "conversations"] },
  });

export async function setDismissed(key: string, group: UnansweredGroup, dismissed: boolean) {
  const questions = group.questions.map(({ conversation, seq }) => ({ conversation, seq }));
  await body(
    api.POST("/sites/{key}/unanswered/dismissals", { params: { path: { key } }, body: { questions, dismissed } }),
  );
  await refresh(["unanswered", key]);
}

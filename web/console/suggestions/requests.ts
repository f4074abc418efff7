import { cache } from "../api/cache";
import { api, body, randomId } from "../api/client";
import type { Entry, Suggestion } from "../api/types";
import { entriesQuery, functionsQuery } from "../inbox/queries";
import { useAnswer } from "./answers";
import { useMyLanguage } from "./languages";

/** `seen` is the last entry that the member had when they asked. */
type Dated<T> = T & { seen: number };

export const entriesOf = (conversation: string): Entry[] =>
  cache.getQueryData(entriesQuery(conversation).queryKey) ?? [];

const lastSeen = (conversation: string) => entriesOf(conversation).at(-1)?.seq ?? 0;

export function useSuggestion(id: string) {
  const { slot, ...state } = useAnswer<Dated<Suggestion> & { id: string }>(id, "next");
  function isSecret({ calls }: Suggestion) {
    const functions = cache.getQueryData(functionsQuery(id).queryKey)?.items;
    return calls.some((call) => functions?.find(({ name }) => name === call.name)?.sensitive ?? true);
  }
  const send = async (signal: AbortSignal) => ({
    id: randomId(),
    seen: lastSeen(id),
    ...(await body(api.POST("/conversations/{id}/suggestions", { params: { path: { id } }, signal }))),
  });
  return {
    ...state,
    ask: () => void slot.ask(send, isSecret),
    dismiss: () => slot.set(undefined),
    /** Once it is in the composer, only the calls are left to decide on. */
    dropReply() {
      const rest = state.answer && { ...state.answer, reply: null, sources: [] };
      if (rest?.calls.length) slot.set(rest, isSecret(rest));
      else slot.set(undefined);
    },
  };
}

export function useSummary(id: string) {
  const { slot, ...state } = useAnswer<Dated<{ text: string }>>(id, "summary");
  const [language] = useMyLanguage();
  const send = async (signal: AbortSignal) => ({
    seen: lastSeen(id),
    ...(await body(api.POST("/conversations/{id}/summary", { params: { path: { id }, query: { language } }, signal }))),
  });
  return { ...state, ask: () => void slot.ask(send), dismiss: () => slot.set(undefined) };
}

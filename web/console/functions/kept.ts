// Which function is open in a conversation, and what was entered in each form. Both outlast a reload, for a day.

import { useMemo } from "react";
import type { Manifest } from "../api/types";
import { keyOf } from "../sending/store";
import { useSession } from "../session/session";
import { readStored, storedKeys, updateStored, useStored } from "../ui/stored";
import { blankDraft, type Draft } from "./form/draft";
import type { Field } from "./form/fields";

const KEPT_MS = 24 * 3_600_000;

type Kept<T> = { value: T; at: number } | null;

for (const key of storedKeys().filter((key) => /^drafts\.[^.]+\.[^.]+\.function(\.|$)/.test(key))) {
  if (Date.now() - (readStored<Kept<unknown>>(key, null)?.at ?? 0) > KEPT_MS) updateStored(key, null, () => null);
}

function useKept<T>(conversation: string, part: string, secret = false) {
  const key = keyOf({ member: useSession().member.id, conversation }, part);
  const [kept] = useStored<Kept<T>>(key, null);
  const keep = (value: T | undefined) =>
    updateStored<Kept<T>>(key, null, () => (value === undefined ? null : { value, at: Date.now() }), { secret });
  return [kept?.value, keep] as const;
}

export const usePicked = (conversation: string) => useKept<Manifest>(conversation, "function");

/** What was entered for another schema is not used. A sensitive function's input lasts only as long as the page. */
export function useFormDraft(conversation: string, { name, parameters, sensitive }: Manifest, field: Field) {
  // No part of a page's name may pass for an id, as `site_search` would.
  const part = `function.:${name.replaceAll(".", ".:")}`;
  const [kept, keep] = useKept<{ schema: string; draft: Draft }>(conversation, part, sensitive);
  const schema = useMemo(() => JSON.stringify(parameters), [parameters]);
  const blank = useMemo(() => blankDraft(field, true), [field]);
  return [kept?.schema === schema ? kept.draft : blank, (draft: Draft) => keep({ schema, draft })] as const;
}

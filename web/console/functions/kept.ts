// Which function is open in a conversation, and what was entered in each form. Both outlast a reload, for a day.

import { useMemo, useState } from "react";
import type { Manifest } from "../api/types";
import { keep, useKeptAt } from "../sending/kept";
import { keyOf } from "../sending/store";
import { useSession } from "../session/session";
import type { JsonObject } from "../ui/json";
import { blankDraft, type Draft, toDraft } from "./form/draft";
import type { Field } from "./form/fields";

export interface Proposal {
  id: string;
  values: JsonObject;
}

function useKept<T>(conversation: string, part: string, secret = false) {
  const key = keyOf({ member: useSession().member.id, conversation }, part);
  return [useKeptAt<T>(key), (value: T | undefined) => keep(key, value, secret)] as const;
}

export const usePicked = (conversation: string) => useKept<Manifest>(conversation, "function");

/** What was entered for another schema is not used. A sensitive function's input lasts only as long as the page. */
export function useFormDraft(conversation: string, manifest: Manifest, field: Field, proposal?: Proposal) {
  const { name, parameters, sensitive } = manifest;
  // No part of a page's name may pass for an id, as `site_search` would.
  const part = proposal ? `suggestions.form.${proposal.id}` : `function.:${name.replaceAll(".", ".:")}`;
  const [kept, keep] = useKept<{ schema: string; draft: Draft }>(conversation, part, sensitive);
  const schema = useMemo(() => JSON.stringify(parameters), [parameters]);
  const [start] = useState(() => (proposal ? toDraft(field, true, proposal.values) : blankDraft(field, true)));
  return [kept?.schema === schema ? kept.draft : start, (draft: Draft) => keep({ schema, draft })] as const;
}

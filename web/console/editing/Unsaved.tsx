import { Badge } from "../ui/Badge";
import { same } from "./changes";
import { UNTOUCHED, useDraft } from "./draft";

/** Marks the way to a form that is closed and has unsaved work. */
export function Unsaved({ draft }: { draft: string }) {
  const [work] = useDraft(draft);
  return !same(work, UNTOUCHED) && <Badge tone="warning">Unsaved</Badge>;
}

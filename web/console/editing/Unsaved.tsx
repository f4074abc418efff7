import { Badge } from "../ui/Badge";
import { useStored } from "../ui/stored";
import { same } from "./changes";
import { UNTOUCHED, useDraftKey } from "./draft";

/** Marks the way to a form that is closed and has unsaved work. */
export function Unsaved({ draft }: { draft: string }) {
  const [work] = useStored(useDraftKey(draft), UNTOUCHED);
  return !same(work, UNTOUCHED) && <Badge tone="warning">Unsaved</Badge>;
}

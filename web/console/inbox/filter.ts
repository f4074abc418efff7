import type { ConversationStatus } from "../api/types";
import { useChosenSite } from "../sites/chosen";
import { useStored } from "../ui/stored";
import type { ListFilter } from "./queries";

export type Filter = Pick<ListFilter, "view" | "site" | "order" | "tag" | "priority"> & { status: ConversationStatus };

/** What the list shows. It is kept in the browser. */
export function useListFilter(): [Filter, (change: Partial<Filter>) => void] {
  const [filter, update] = useStored<Filter>("inbox.filter", { status: "open", order: "priority" });
  const site = useChosenSite().only;
  return [{ ...filter, site }, (change) => update((filter) => ({ ...filter, ...change }))];
}

/** Without the choices that do not apply: mentions have any status, and only open conversations a choice of order. */
export function toListFilter({ status, order, ...rest }: Filter): ListFilter {
  if (rest.view === "mentions") return rest;
  return status === "open" ? { ...rest, status, order } : { ...rest, status };
}

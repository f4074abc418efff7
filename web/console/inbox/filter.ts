import { useEffect, useEffectEvent } from "react";
import { useLocation, useSearchParams } from "wouter";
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

/** A notification that sums up several leads to `?show=`, since the list as it was left may have none of them. */
export function useLinkedView(show: (change: Partial<Filter>) => void) {
  const [params] = useSearchParams();
  const [location, navigate] = useLocation();
  const { only, choose } = useChosenSite();
  const linked = params.get("show");
  const follow = useEffectEvent(() => {
    const view = (["mine", "unassigned", "mentions"] as const).find((view) => view === linked);
    if (only && only !== params.get("site")) choose({ narrows: false });
    show({ status: "open", view, tag: undefined, priority: undefined });
    navigate(location, { replace: true });
  });
  useEffect(() => {
    if (linked) follow();
  }, [linked]);
}

/** Without the choices that do not apply: mentions have any status, and only open conversations a choice of order. */
export function toListFilter({ status, order, ...rest }: Filter): ListFilter {
  if (rest.view === "mentions") return rest;
  return status === "open" ? { ...rest, status, order } : { ...rest, status };
}

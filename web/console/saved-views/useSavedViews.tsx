import "./saved-views.css";
import { useQuery } from "@tanstack/react-query";
import { Bookmark, BookmarkPlus, Pencil } from "lucide-react";
import { useState } from "react";
import { sitesQuery } from "../api/accounts";
import type { SavedView } from "../api/types";
import { type Command, useCommands } from "../commands/commands";
import { type Filter, toListFilter } from "../inbox/filter";
import { useChosenSite } from "../sites/chosen";
import { Button } from "../ui/Button";
import { savedViewsQuery } from "./queries";
import { ViewDialog } from "./ViewDialog";

/** Views are told apart by what they show, so the one that is open is simply the one that matches. */
const meaning = (filter: Filter) => {
  const { status, site, view, tag, priority, order } = toListFilter(filter);
  return JSON.stringify([status, site, view, tag?.toLowerCase(), priority, order]);
};

/** The member's saved views: the button that saves `filter` as one, and the chips that open them. */
export function useSavedViews(filter: Filter, show: (filter: Partial<Filter>) => void) {
  const views = useQuery(savedViewsQuery).data ?? [];
  const hasOneSite = useQuery(sitesQuery).data?.length === 1;
  const { choose } = useChosenSite();
  const [dialog, setDialog] = useState<{ view?: SavedView }>();

  const filterOf = ({ filter: saved }: SavedView): Filter => ({
    status: saved.status ?? "open",
    site: hasOneSite ? undefined : (saved.site ?? undefined),
    view: saved.view ?? undefined,
    tag: saved.tag ?? undefined,
    priority: saved.priority ?? undefined,
    order: saved.order ?? filter.order,
  });
  const matching = views.filter((view) => meaning(filterOf(view)) === meaning(filter));
  const [current] = matching;

  function open(view: SavedView) {
    const { site, ...rest } = filterOf(view);
    choose(site ? { key: site, narrows: true } : { narrows: false });
    show(rest);
  }

  const group = "Inbox";
  const [label, icon] = current ? ["Rename or delete this view", Pencil] : ["Save this view", BookmarkPlus];
  const edit = () => setDialog({ view: current });
  useCommands([
    { group, label, icon, run: edit },
    ...views.map((view): Command => ({ group, label: `Show “${view.name}”`, icon: Bookmark, run: () => open(view) })),
  ]);

  return {
    button: <Button look="quiet" icon={icon} aria-label={label} onClick={edit} />,
    chips: views.map((view) => (
      <button key={view.id} type="button" aria-pressed={matching.includes(view)} onClick={() => open(view)}>
        <bdi className="truncate">{view.name}</bdi>
      </button>
    )),
    dialog: dialog && (
      <ViewDialog view={dialog.view} views={views} filter={toListFilter(filter)} onClose={() => setDialog(undefined)} />
    ),
  };
}

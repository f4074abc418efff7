import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { sitesQuery } from "../api/accounts";
import { refresh } from "../api/cache";
import { api, body } from "../api/client";
import type { SavedView } from "../api/types";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { FormFrame, TextField, useSubmit } from "../ui/Form";
import { savedViewsQuery } from "./queries";

const NAME_CHARS = 40;
const WHOSE = {
  mine: "assigned to you",
  unassigned: "unassigned",
  ai: "with the flow",
  waiting: "waiting for you",
  mentions: "that mention you",
};

interface ViewDialogProps {
  /** The one to rename or delete. Without it, `filter` is saved. */
  view?: SavedView;
  views: SavedView[];
  filter: SavedView["filter"];
  onClose: () => void;
}

export function ViewDialog({ view, views, filter, onClose }: ViewDialogProps) {
  const [name, setName] = useState(view?.name ?? "");
  const site = useQuery(sitesQuery).data?.find(({ key }) => key === filter.site);
  // Saving under a name that is taken is how a view is changed, and also makes a second try harmless.
  const replaced = view ?? views.find((other) => other.name.toLowerCase() === name.trim().toLowerCase());
  const at = ({ id }: SavedView) => ({ params: { path: { id } } });

  const acting = useSubmit(async (doomed: SavedView | undefined) => {
    const content = { name, filter: view?.filter ?? filter };
    try {
      if (doomed) await body(api.DELETE("/saved-views/{id}", at(doomed)));
      else if (replaced) await body(api.PUT("/saved-views/{id}", { ...at(replaced), body: content }));
      else await body(api.POST("/saved-views", { body: content }));
      onClose();
    } finally {
      refresh(savedViewsQuery.queryKey);
    }
  });

  const shows = [
    filter.view && WHOSE[filter.view],
    filter.priority && `of ${filter.priority} priority`,
    filter.tag && `tagged “${filter.tag}”`,
    site && `on ${site.name}`,
  ].filter(Boolean);
  return (
    <Dialog title={view ? "Your view" : "Save this view"} onClose={onClose}>
      <FormFrame
        submit={replaced && !view ? "Replace" : "Save"}
        busy={acting.busy}
        error={acting.error}
        beside={
          view ? (
            <Button onClick={() => acting.submit(view)}>Delete view</Button>
          ) : (
            <Button onClick={onClose}>Cancel</Button>
          )
        }
        onSubmit={() => acting.submit(undefined)}
      >
        <p className="muted">
          It shows {shows.length === 0 && "all"} {filter.status} conversations{shows.length > 0 && " "}
          {shows.join(", ")}. Only you see it, on any device.
        </p>
        <TextField
          label="Name"
          hint={replaced && !view ? "You have a view with this name, which this one will replace." : undefined}
          value={name}
          onChange={({ target }) => setName(target.value)}
          maxLength={NAME_CHARS}
          dir="auto"
          autoComplete="off"
          required
        />
      </FormFrame>
    </Dialog>
  );
}

// What the admin must know before the next edit: the draft is not being saved, or it is no longer their own.

import { Button } from "../../ui/Button";
import { Notice } from "../../ui/states";
import { type Draft, type DraftState, drawable } from "../model/draft";
import { Changes } from "./Changes";

interface BannersProps {
  draft: Draft;
  state: DraftState;
  onExport: (flow: object) => void;
}

export function Banners({ draft, state: { flow, theirs, failure, notice, replaced }, onExport }: BannersProps) {
  const exportButton = (flow: object, label = "Export mine") => (
    <Button small onClick={() => onExport(flow)}>
      {label}
    </Button>
  );
  if (theirs) {
    return (
      <Notice tone="danger">
        <p>Someone else has changed this draft, so your edits are not saved. Keeping yours does this to theirs:</p>
        <Changes before={drawable(theirs).flow} after={flow} />
        <div className="flow-buttons">
          <Button small onClick={() => draft.keepTheirs()}>
            Take theirs
          </Button>
          <Button small onClick={() => draft.keepMine()}>
            Keep mine
          </Button>
          {exportButton(flow)}
        </div>
      </Notice>
    );
  }
  if (failure) {
    return (
      <Notice tone="danger">
        <p>Your edits are not saved yet. {failure.message}</p>
        <div className="flow-buttons">
          <Button small onClick={() => draft.saveAfter(0)}>
            Try again
          </Button>
          {exportButton(flow)}
        </div>
      </Notice>
    );
  }
  return (
    notice && (
      <Notice tone="warning">
        <p role="status">{notice}</p>
        <div className="flow-buttons">
          <Button small onClick={() => draft.dismissNotice()}>
            Dismiss
          </Button>
          {replaced && exportButton(replaced, "Export the earlier draft")}
        </div>
      </Notice>
    )
  );
}

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { refresh } from "../../api/cache";
import { api, body } from "../../api/client";
import type { Site } from "../../api/types";
import { BeforePublishing } from "../../scenarios/BeforePublishing";
import { Dialog } from "../../ui/Dialog";
import { Form } from "../../ui/Form";
import { Failure, Loaded, Loading, Notice } from "../../ui/states";
import type { Draft, DraftState } from "../model/draft";
import type { Issue } from "../model/issues";
import { versionQuery } from "../queries";
import { IssueList } from "../settings/IssueList";
import { Changes } from "./Changes";
import { Unguarded } from "./Unguarded";

interface PublishProps {
  site: Site;
  /** What the page calls the flow. */
  subject: string;
  draft: Draft;
  state: DraftState;
  issues: Issue[];
  onOpen?: (node: string) => void;
  onClose: () => void;
}

export function PublishDialog({ site, subject, draft, state, issues, onOpen, onClose }: PublishProps) {
  const { flow, saved, stored, theirs, failure } = state;
  const live = stored.published_version;
  const problems = issues.filter(({ tone }) => tone === "danger");
  const open =
    onOpen &&
    ((node: string) => {
      onClose();
      onOpen(node);
    });
  useEffect(() => draft.saveAfter(0), [draft]);
  useEffect(() => draft.holdStill(), [draft]);

  async function publish() {
    const params = { path: { key: draft.site } };
    try {
      // The revision on the screen: if anyone has saved since, the server refuses, and their draft is shown instead.
      await body(api.POST("/sites/{key}/flow/versions", { params, body: { revision: stored.revision } }));
    } finally {
      await draft.look();
    }
    refresh(["flow-versions", draft.site]);
    refresh(["findings", draft.site]);
    onClose();
  }

  function content() {
    if (theirs) return <Notice tone="warning">Someone else has changed the draft. Choose which to keep first.</Notice>;
    if (flow !== saved) return failure ? <Failure error={failure} /> : <Loading />;
    if (problems.length > 0) {
      return (
        <div className="form">
          <p className="muted">The draft cannot be published until this is put right.</p>
          <IssueList issues={problems} edit={draft.edit} onOpen={open} />
        </div>
      );
    }
    return (
      <Form action={publish} submit={live === null ? "Publish now" : `Publish version ${live + 1}`} onCancel={onClose}>
        <p className="muted">
          {live === null
            ? `The ${subject} starts to answer the site's visitors at once.`
            : `It takes the place of version ${live} at once.`}
        </p>
        <BeforePublishing site={draft.site} revision={stored.revision} live={live} />
        {live !== null && <ChangesSince site={draft.site} version={live} flow={flow} />}
        <IssueList issues={issues} edit={draft.edit} onOpen={open} />
        <Unguarded site={site} flow={flow} />
      </Form>
    );
  }

  return (
    <Dialog title={`Publish the ${subject}`} wide onClose={onClose}>
      {content()}
    </Dialog>
  );
}

function ChangesSince({ site, version, flow }: { site: string; version: number; flow: DraftState["flow"] }) {
  return (
    <Loaded query={useQuery(versionQuery(site, version))}>{(live) => <Changes before={live} after={flow} />}</Loaded>
  );
}

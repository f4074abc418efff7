import { Workflow } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Site } from "../api/types";
import type { Draft } from "../flows/model/draft";
import { SiteModel } from "../models/SiteModel";
import { Section } from "../settings/parts";
import { Button } from "../ui/Button";
import { Column } from "../ui/Column";
import { ConfirmDialog } from "../ui/Dialog";
import { Empty } from "../ui/states";
import { begun } from "./shape";

/** For a flow that the page cannot show. The model stays, since it is the site's and not the flow's. */
export function Outgrown({ site, draft, reason }: { site: Site; draft: Draft; reason: string }) {
  const [isReplacing, setIsReplacing] = useState(false);
  return (
    <Column>
      {" "}
      <div className="card agent-outgrown">
        <Empty icon={Workflow} title="This site's flow has outgrown this page">
          <p>{reason} The flow editor shows all of it.</p>
          <Link className="button primary" href={`/sites/${site.key}/flow`}>
            Open in the flow editor
          </Link>
          <Button look="quiet" small onClick={() => setIsReplacing(true)}>
            Start again with a simple AI agent
          </Button>
        </Empty>
      </div>
      <Section title="Model" lead="Every AI agent in the flow uses it. A change here applies at once.">
        <SiteModel site={site} />
      </Section>
      {isReplacing && (
        <ConfirmDialog
          title="Start again with a simple AI agent?"
          submit="Replace the draft"
          action={async () => draft.edit((flow) => begun({ ...flow, nodes: [] }))}
          onClose={() => setIsReplacing(false)}
        >
          It replaces the flow's draft, with any changes that were not published. Visitors notice nothing until you
          publish, and published versions stay in the editor's history.
        </ConfirmDialog>
      )}
    </Column>
  );
}

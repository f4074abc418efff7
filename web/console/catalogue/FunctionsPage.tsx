import "./catalogue.css";
import { useQuery } from "@tanstack/react-query";
import { CircleCheck, Plus, SquareFunction } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { sitesQuery } from "../api/accounts";
import { cache } from "../api/cache";
import { api, body } from "../api/client";
import type { FunctionReport, Site } from "../api/types";
import { Section } from "../settings/parts";
import { Button } from "../ui/Button";
import { Column } from "../ui/Column";
import { ConfirmDialog, Dialog } from "../ui/Dialog";
import { Form, TextField, text } from "../ui/Form";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Loaded } from "../ui/states";
import { CallsChart } from "./CallsChart";
import { Findings } from "./Findings";
import { FunctionPage } from "./FunctionPage";
import { FunctionTable } from "./FunctionTable";
import { findingsQuery, functionPath, reportQuery } from "./queries";

export default function FunctionsPage({ site }: { site: Site }) {
  const name = useSearchParams()[0].get("name");
  return <Column key={name}>{name ? <FunctionPage site={site} name={name} /> : <Overview site={site} />}</Column>;
}

function Overview({ site }: { site: Site }) {
  const [naming, setNaming] = useState(false);
  const findings = useQuery(findingsQuery(site.key));
  return (
    <>
      <PageHeader
        title="Functions"
        lead="What your team and the AI can do on a visitor's page, who may, and how it goes."
      >
        <Button icon={Plus} onClick={() => setNaming(true)}>
          Add policy
        </Button>
      </PageHeader>
      <Loaded query={useQuery(reportQuery(site.key))}>
        {({ functions, days, truncated }) => (
          <>
            <Section
              title="Doctor"
              lead="Likely mistakes in the site's declarations, and in what its flow asks of them."
            >
              <Loaded query={findings}>
                {(findings) =>
                  findings.length > 0 ? (
                    <Findings site={site.key} findings={findings} />
                  ) : (
                    <p className="catalogue-well" data-tone="success">
                      <CircleCheck /> Nothing looks wrong.
                    </p>
                  )
                }
              </Loaded>
            </Section>
            <div className="card catalogue-list">
              {functions.length > 0 ? (
                <FunctionTable site={site} functions={functions} />
              ) : (
                <Empty icon={SquareFunction} title="No function has been seen yet">
                  <p>
                    Choose ready-made ones or declare your own under{" "}
                    <Link href={`/sites/${site.key}/install`}>Install</Link>. They appear here once you open the chat on
                    your site.
                  </p>
                </Empty>
              )}
            </div>
            {days.some(({ outcomes }) => Object.values(outcomes).some(Boolean)) && (
              <Section
                title="Calls"
                lead={`The last 14 days in UTC, without tests.${truncated ? " Only the newest 20,000 are counted." : ""}`}
              >
                <CallsChart days={days} />
              </Section>
            )}
            <PinnedOnly site={site} functions={functions} />
          </>
        )}
      </Loaded>
      {naming && <NameDialog site={site} onClose={() => setNaming(false)} />}
    </>
  );
}

function PinnedOnly({ site: { key, pinned_only }, functions }: { site: Site; functions: FunctionReport[] }) {
  // The dialog keeps the question that it opened with, whatever another admin does meanwhile.
  const [wanted, setWanted] = useState<boolean>();
  const unpinned = functions.filter(({ manifest, policy }) => manifest && !policy.pinned && !policy.off);
  const names = unpinned.slice(0, 8).map(({ name }) => name);
  if (unpinned.length > names.length) names.push(`${unpinned.length - names.length} more`);
  const action = (only: boolean) => (only ? "Accept pinned functions only" : "Accept any function");

  async function change() {
    await body(api.PATCH("/sites/{key}", { params: { path: { key } }, body: { pinned_only: wanted } }));
    await Promise.all([cache.invalidateQueries(sitesQuery), cache.invalidateQueries(findingsQuery(key))]);
  }

  return (
    <Section
      title="Pinning"
      lead="A visitor can forge anything that a page declares. A pin fixes what callers see of a function."
    >
      <div className="catalogue-row">
        <p>{pinned_only ? "This site accepts pinned functions only." : "This site accepts any function."}</p>
        <Button onClick={() => setWanted(!pinned_only)}>{action(!pinned_only)}</Button>
      </div>
      {wanted !== undefined && (
        <ConfirmDialog
          title={`${action(wanted)}?`}
          submit={action(wanted)}
          action={change}
          onClose={() => setWanted(undefined)}
        >
          {!wanted
            ? "Members and models will again be offered whatever a page declares."
            : "Nobody will see or call a function that is not pinned."}
          {wanted && names.length > 0 && ` That stops ${new Intl.ListFormat("en").format(names)}.`}
        </ConfirmDialog>
      )}
    </Section>
  );
}

function NameDialog({ site, onClose }: { site: Site; onClose: () => void }) {
  const [, navigate] = useLocation();
  return (
    <Dialog title="Add a policy" onClose={onClose}>
      <Form
        action={async (form) => navigate(functionPath(site.key, text(form, "name")))}
        submit="Continue"
        onCancel={onClose}
      >
        <TextField
          label="Function"
          name="name"
          hint="Its declared name. A policy can be in place before any page declares the function."
          required
          maxLength={128}
        />
      </Form>
    </Dialog>
  );
}

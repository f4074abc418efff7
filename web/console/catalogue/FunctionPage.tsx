import { useQuery } from "@tanstack/react-query";
import { Eraser, ScrollText } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { membersQuery } from "../api/accounts";
import type { FunctionReport, Site } from "../api/types";
import { CALLERS } from "../calls/status";
import { Section } from "../settings/parts";
import { BackLink } from "../ui/BackLink";
import { Button } from "../ui/Button";
import { ConfirmDialog } from "../ui/Dialog";
import { Loaded } from "../ui/states";
import { formatDuration, Time } from "../ui/time";
import { useTitle } from "../ui/title";
import { CallsChart } from "./CallsChart";
import { Declaration } from "./Declaration";
import { Findings } from "./Findings";
import { PolicyForm } from "./PolicyForm";
import { findingsQuery, forgetFunction, reportQuery } from "./queries";
import { Badges, CALLER_KINDS, mayCall } from "./standing";

/** One function. Its name need not have been seen, so that a policy can come first. */
export function FunctionPage({ site, name }: { site: Site; name: string }) {
  useTitle(name);
  const members = useQuery(membersQuery);
  const findings = useQuery(findingsQuery(site.key)).data?.filter(
    ({ subject, suggestion }) => subject === name || suggestion === name,
  );
  return (
    <Loaded query={useQuery(reportQuery(site.key))}>
      {({ functions }) => {
        const report = functions.find((other) => other.name === name);
        return (
          <>
            <BackLink href={`/sites/${site.key}/functions`}>All functions</BackLink>
            <header className="page-header">
              <div>
                <div className="catalogue-name">
                  <h1>
                    <bdi>{name}</bdi>
                  </h1>
                  {report && <Badges site={site} report={report} />}
                </div>
                <Sighting site={site} report={report} />
                <Namesakes name={name} functions={functions} />
              </div>
              {report?.seen_at && <Forget site={site.key} name={name} />}
              <Link className="button" href={`/audit?${new URLSearchParams({ site: site.key, function: name })}`}>
                <ScrollText /> See its calls
              </Link>
            </header>
            {findings && findings.length > 0 && <Findings site={site.key} findings={findings} onItsPage />}
            <div className="catalogue-columns">
              <div>
                {report && <Usage usage={report.usage} />}
                <Declaration site={site.key} name={name} report={report} />
              </div>
              <Section title="Policy" lead="It applies on top of the declaration, and no page can loosen it.">
                <Loaded query={members}>
                  {(members) => <PolicyForm site={site.key} name={name} report={report} members={members} />}
                </Loaded>
              </Section>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

function Forget({ site, name }: { site: string; name: string }) {
  const [asking, setAsking] = useState(false);
  const [, navigate] = useLocation();
  async function forget() {
    await forgetFunction(site, name);
    navigate(`/sites/${site}/functions`);
  }
  return (
    <>
      <Button icon={Eraser} onClick={() => setAsking(true)}>
        Forget
      </Button>
      {asking && (
        <ConfirmDialog title="Forget this function?" submit="Forget" action={forget} onClose={() => setAsking(false)}>
          Its declaration leaves the catalogue until a page makes it again. Its policy and its calls stay.
        </ConfirmDialog>
      )}
    </>
  );
}

/** A policy under the name that a model sees binds each function that has that name. */
function Namesakes({ name, functions }: { name: string; functions: FunctionReport[] }) {
  const bound = functions.filter((other) => other.model_name === name && other.name !== name).map(({ name }) => name);
  const own = functions.find((other) => other.name === name)?.model_name;
  const binding = functions.find((other) => other.name === own && own !== name && hasRules(other.policy));
  return (
    <>
      {bound.length > 0 && <p className="muted">A policy here also binds {bound.join(", ")}.</p>}
      {binding && <p className="muted">The policy of {binding.name} binds it too.</p>}
    </>
  );
}

const hasRules = (policy: FunctionReport["policy"]) => Object.values(policy).some(Boolean);

function Sighting({ site, report }: { site: Site; report: FunctionReport | undefined }) {
  if (!report?.seen_at) return <p className="muted">No page has been seen to declare it.</p>;
  return (
    <p className="muted">
      Last seen <Time at={report.seen_at} format="moment" />.{" "}
      {mayCall(site, report, "ai") && (
        <>
          A model sees it as <code>{report.model_name}</code>.
        </>
      )}
    </p>
  );
}

function Usage({ usage: { callers, p50_ms, p95_ms, days } }: Pick<FunctionReport, "usage">) {
  const time = (ms: number | null) => (ms === null ? "–" : formatDuration(ms));
  const figures = [
    ...CALLER_KINDS.map((kind) => [CALLERS[kind], callers[kind].toLocaleString()]),
    ["Median", time(p50_ms)],
    ["95% within", time(p95_ms)],
  ];
  return (
    <Section title="Calls" lead="The last 14 days in UTC. Times leave out calls that waited for a person.">
      <dl className="catalogue-figures">
        {figures.map(([label, figure]) => (
          <div key={label}>
            <dt className="hint">{label}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <CallsChart days={days} />
    </Section>
  );
}

import { useQuery } from "@tanstack/react-query";
import { ArrowLeft, ScrollText } from "lucide-react";
import { Link } from "wouter";
import { membersQuery } from "../api/accounts";
import type { FunctionReport, Site } from "../api/types";
import { CALLERS } from "../calls/status";
import { Section } from "../settings/parts";
import { Loaded } from "../ui/states";
import { formatDuration, Time } from "../ui/time";
import { useTitle } from "../ui/title";
import { CallsChart } from "./CallsChart";
import { Declaration } from "./Declaration";
import { Findings } from "./Findings";
import { PolicyForm } from "./PolicyForm";
import { findingsQuery, reportQuery } from "./queries";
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
            <Link className="catalogue-back" href={`/functions/${site.key}`}>
              <ArrowLeft /> Functions of {site.name}
            </Link>
            <header className="page-header">
              <div>
                <div className="catalogue-name">
                  <h1>
                    <bdi>{name}</bdi>
                  </h1>
                  {report && <Badges site={site} report={report} />}
                </div>
                <Sighting site={site} report={report} />
              </div>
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
    ["p50", time(p50_ms)],
    ["p95", time(p95_ms)],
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

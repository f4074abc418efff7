import { Link } from "wouter";
import type { Finding } from "../api/types";
import { Advice } from "./Advice";
import { functionPath } from "./queries";
import { remedyOf } from "./remedies";

interface FindingsProps {
  site: string;
  findings: Finding[];
  /** They stand on the page of the function that they concern. */
  onItsPage?: boolean;
}

export function Findings({ site, findings, onItsPage }: FindingsProps) {
  return (
    <ul className="advice" aria-label="Findings">
      {findings.map((finding) => (
        <Item key={`${finding.node} ${finding.message}`} site={site} finding={finding} onItsPage={onItsPage} />
      ))}
    </ul>
  );
}

function Item({ site, finding, onItsPage }: Omit<FindingsProps, "findings"> & { finding: Finding }) {
  const { subject, node, in_draft, message, fix } = finding;
  const itsPage = { label: "See the function", href: functionPath(site, subject) };
  const remedy = remedyOf(site, finding) ?? (node === null ? itsPage : undefined);
  const isHere = remedy?.href === (onItsPage ? itsPage.href : `/sites/${site}/functions`);
  return (
    <Advice
      message={message}
      fix={node === null || in_draft ? fix : `${fix} Only the published flow has this: publishing the draft ends it.`}
    >
      {node !== null && (
        <Link className="button small" href={`/sites/${site}/flow?${new URLSearchParams({ node })}`}>
          Open in the flow
        </Link>
      )}
      {remedy && !isHere && (
        <Link className="button small" href={remedy.href}>
          {remedy.label}
        </Link>
      )}
    </Advice>
  );
}

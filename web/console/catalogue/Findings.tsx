import { Link } from "wouter";
import type { Finding } from "../api/types";
import { Advice } from "./Advice";
import { functionPath } from "./queries";

interface FindingsProps {
  site: string;
  findings: Finding[];
  /** They stand on the page of the function that they concern. */
  onItsPage?: boolean;
}

export function Findings({ site, findings, onItsPage }: FindingsProps) {
  return (
    <ul className="advice" aria-label="Findings">
      {findings.map(({ code, subject, node, in_draft, message, fix }) => (
        <Advice
          key={`${node} ${message}`}
          message={message}
          fix={
            node === null || in_draft ? fix : `${fix} Only the published flow has this: publishing the draft ends it.`
          }
        >
          {node !== null && (
            <Link className="button small" href={`/flows/${site}?${new URLSearchParams({ node })}`}>
              Open in the flow
            </Link>
          )}
          {code === "origin_not_allowed" && (
            <Link className="button small" href={`/settings/sites/${site}/general`}>
              Edit the origins
            </Link>
          )}
          {node === null && code !== "origin_not_allowed" && !onItsPage && (
            <Link className="button small" href={functionPath(site, subject)}>
              See the function
            </Link>
          )}
        </Advice>
      ))}
    </ul>
  );
}

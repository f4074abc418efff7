import "./flows.css";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Site } from "../api/types";
import { SiteScope } from "../catalogue/SiteScope";
import { Loaded } from "../ui/states";
import { Editor } from "./editor/Editor";
import { readDraft } from "./model/draft";
import { schemaQuery } from "./queries";
import { RunList } from "./trace/RunList";

export default function FlowsPage({ siteKey, tab }: { siteKey?: string; tab?: string }) {
  const showsRuns = tab === "runs";
  return (
    <SiteScope base="/flows" siteKey={siteKey}>
      {(site, picker) => {
        const heading = (
          <>
            <h1 className={picker ? "visually-hidden" : "truncate"}>{picker ? "Flow" : site.name}</h1>
            {picker}
            <nav className="tabs" aria-label="Flow">
              <Link href={`/flows/${site.key}`} aria-current={showsRuns ? undefined : "page"}>
                Editor
              </Link>
              <Link href={`/flows/${site.key}/runs`} aria-current={showsRuns ? "page" : undefined}>
                Runs
              </Link>
            </nav>
          </>
        );
        const Tab = showsRuns ? RunList : LoadedEditor;
        return <Tab key={site.key} site={site} heading={heading} />;
      }}
    </SiteScope>
  );
}

function LoadedEditor({ site, heading }: { site: Site; heading: ReactNode }) {
  const schema = useQuery(schemaQuery);
  // Read once: from then on the draft keeps itself up to date.
  const draft = useQuery({ queryKey: ["draft", site.key], queryFn: () => readDraft(site.key), staleTime: Infinity });
  return (
    <Loaded query={schema}>
      {(schema) => (
        <Loaded query={draft}>
          {(initial) => <Editor site={site} initial={initial} schema={schema} heading={heading} />}
        </Loaded>
      )}
    </Loaded>
  );
}

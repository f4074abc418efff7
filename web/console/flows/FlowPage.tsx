import "./flows.css";
import { useQuery } from "@tanstack/react-query";
import type { Site } from "../api/types";
import { Loaded } from "../ui/states";
import { Editor } from "./editor/Editor";
import { readDraft } from "./model/draft";
import { schemaQuery } from "./queries";

export default function FlowPage({ site }: { site: Site }) {
  const schema = useQuery(schemaQuery);
  // Read once: from then on the draft keeps itself up to date.
  const draft = useQuery({ queryKey: ["draft", site.key], queryFn: () => readDraft(site.key), staleTime: Infinity });
  return (
    <Loaded query={schema}>
      {(schema) => (
        <Loaded query={draft}>{(initial) => <Editor site={site} initial={initial} schema={schema} />}</Loaded>
      )}
    </Loaded>
  );
}

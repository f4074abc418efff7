import { useMutation, useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { useId, useState } from "react";
import type { FunctionReport, Site } from "../../api/types";
import { changeRule } from "../../catalogue/policy";
import { reportQuery } from "../../catalogue/queries";
import { Button } from "../../ui/Button";
import { Failure, Loaded } from "../../ui/states";
import type { Flow } from "../model/flow";
import { unguardedFunctions } from "../model/unguarded";

/** Lists what the flow's AI agent could change unasked, and has the visitor asked in one press. */
export function Unguarded({ site, flow }: { site: Site; flow: Flow }) {
  const report = useQuery({ ...reportQuery(site.key), refetchOnMount: "always" });
  if (!flow.nodes.some(({ type }) => type === "widget_tools")) return null;
  return <Loaded query={report}>{({ functions }) => <List site={site} flow={flow} functions={functions} />}</Loaded>;
}

function List({ site, flow, functions }: { site: Site; flow: Flow; functions: FunctionReport[] }) {
  const heading = useId();
  // Those guarded here stay, so that no row moves under the pointer and the focus is kept.
  const [pressed, setPressed] = useState<string[]>([]);
  const unguarded = unguardedFunctions(site, flow, functions);
  const listed = functions.filter((report) => unguarded.includes(report) || pressed.includes(report.name));
  if (listed.length === 0) return null;
  return (
    <section className="flow-unguarded" aria-labelledby={heading}>
      <h3 id={heading}>What the AI can change with nobody asked</h3>
      <p className="hint">
        A visitor or a page can talk a model into calling these. Asking the visitor is the function's policy, so it
        holds at once, and for every caller.
      </p>
      <ul>
        {listed.map((report) => (
          <Row
            key={report.name}
            site={site.key}
            report={report}
            isGuarded={!unguarded.includes(report)}
            onPress={() => setPressed([...pressed, report.name])}
          />
        ))}
      </ul>
    </section>
  );
}

interface RowProps {
  site: string;
  report: FunctionReport;
  isGuarded: boolean;
  onPress: () => void;
}

function Row({ site, report: { name, manifest }, isGuarded, onPress }: RowProps) {
  const guard = useMutation({ mutationFn: () => changeRule(site, name, "confirm", false, true), onMutate: onPress });
  const label = isGuarded ? "Asks the visitor" : "Ask the visitor first";
  return (
    <li>
      <div>
        <code>{name}</code>
        <p className="hint truncate">{manifest?.description}</p>
      </div>
      <Button
        small
        look={isGuarded ? "quiet" : undefined}
        icon={isGuarded ? Check : undefined}
        aria-label={`${label}: ${name}`}
        aria-disabled={isGuarded || guard.isPending}
        busy={guard.isPending}
        onClick={() => isGuarded || guard.mutate()}
      >
        {label}
      </Button>
      <Failure error={guard.error} />
    </li>
  );
}

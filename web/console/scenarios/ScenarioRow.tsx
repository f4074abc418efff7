import { ChevronRight, MessagesSquare, Pencil, Play, Repeat, Trash2 } from "lucide-react";
import { useLocation } from "wouter";
import { Prose } from "../catalogue/Prose";
import { Unsaved } from "../editing/Unsaved";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { MoreMenu } from "../ui/Menu";
import { Time } from "../ui/time";
import { Attempts } from "./Attempts";
import { OutcomeBadge } from "./OutcomeBadge";
import type { Standing } from "./queries";
import { scenarioDraft } from "./ScenarioDialog";

interface RowProps {
  site: string;
  standing: Standing;
  open: boolean;
  /** A run is under way. */
  busy: boolean;
  onToggle: () => void;
  onRun: (repeat: number) => void;
  onEdit: () => void;
  onDelete: () => void;
}

export function ScenarioRow({ site, standing, open, busy, onToggle, onRun, onEdit, onDelete }: RowProps) {
  const { scenario, name, copy_of, latest } = standing;
  const [, navigate] = useLocation();
  const repeats = (busy ? [] : [5, 20]).map((times) => ({
    label: `Run ${times} times`,
    icon: Repeat,
    run: () => onRun(times),
  }));
  const origin = { label: "Open its conversation", icon: MessagesSquare, run: () => navigate(`/inbox/${copy_of}`) };
  const items = [
    ...repeats,
    { label: "Edit", icon: Pencil, run: onEdit },
    ...(copy_of ? [origin] : []),
    { label: "Delete", icon: Trash2, run: onDelete },
  ];
  return (
    <li className="scenario">
      <div className="scenario-head">
        <button type="button" className="scenario-toggle" aria-expanded={open} onClick={onToggle}>
          <ChevronRight />
          <span className="scenario-name">
            <bdi className="truncate">{name}</bdi>
            {!open && latest?.failures[0] && (
              <span className="hint truncate">
                <Prose text={latest.failures[0]} />
              </span>
            )}
          </span>
          <span className="scenario-badges">
            <Unsaved draft={scenarioDraft(site, { id: scenario, conversation: copy_of })} />
            {latest?.outdated && <Badge>Changed since</Badge>}
            {latest?.model_judged && <Badge tone="accent">Model-judged</Badge>}
            {latest ? <OutcomeBadge outcome={latest} /> : <Badge>Not run yet</Badge>}
          </span>
        </button>
        <Button look="quiet" icon={Play} aria-label={`Run ${name}`} disabled={busy} onClick={() => onRun(1)} />
        <MoreMenu label={`More for ${name}`} items={items} />
      </div>
      {open && (
        <div className="scenario-body">
          <div className="scenario-foot">
            <p className="hint">
              {latest ? (
                <>
                  Run on the draft, <Time at={latest.at} format="moment" />.
                  {latest.outdated && " The draft or this scenario has changed since."}
                </>
              ) : (
                "Run it to see what the draft does."
              )}
            </p>
            <Button small icon={Pencil} onClick={onEdit}>
              Edit
            </Button>
          </div>
          {latest && (
            <Attempts key={latest.scenario_run} site={site} run={latest.scenario_run} scenario={scenario} withTrace />
          )}
        </div>
      )}
    </li>
  );
}

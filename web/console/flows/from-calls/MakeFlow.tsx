import "./make-flow.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { SquareFunction } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { cache } from "../../api/cache";
import { api, body } from "../../api/client";
import type { FlowPlan } from "../../api/types";
import { toggled } from "../../editing/fields";
import { Dialog } from "../../ui/Dialog";
import { CheckField, Form, TextField } from "../../ui/Form";
import { Empty, Loaded } from "../../ui/states";

type PlannedCall = FlowPlan["calls"][number];
type PlannedValue = PlannedCall["values"][number];
type Way = "ask" | "keep";

interface Choices {
  calls?: string[];
  /** By the value's id. */
  ways: Record<string, Way | undefined>;
}

function requestOf({ calls, ways }: Choices) {
  const idsOf = (way: Way) => Object.keys(ways).filter((id) => ways[id] === way);
  return { calls, ask: idsOf("ask"), keep: idsOf("keep") };
}

/** For admins. */
export function MakeFlow({ conversation: id, onClose }: { conversation: string; onClose: () => void }) {
  const [, navigate] = useLocation();
  const [choices, setChoices] = useState<Choices>({ ways: {} });
  const [typed, setTyped] = useState<{ title?: string; words?: string }>({});
  const params = { path: { id } };
  const query = useQuery({
    queryKey: ["flow-plan", id, requestOf(choices)],
    queryFn: () => body(api.POST("/conversations/{id}/flow-plan", { params, body: requestOf(choices) })),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });

  function form(plan: FlowPlan) {
    if (plan.calls.length === 0) {
      return (
        <Empty icon={SquareFunction} title="No member has made a call here">
          Help the visitor by running their page's functions. Those calls can then become a flow that helps the next
          one.
        </Empty>
      );
    }
    const calls = choices.calls ?? plan.calls.filter(({ chosen }) => chosen).map((call) => call.id);
    const { title = plan.title, words = plan.words } = typed;
    async function add(_: FormData, headers: Record<string, string>) {
      const request = { ...requestOf({ ...choices, calls }), title, words };
      const { nodes } = await body(api.POST("/conversations/{id}/flow-nodes", { params, headers, body: request }));
      cache.removeQueries({ queryKey: ["draft", plan.site] });
      navigate(`~/sites/${plan.site}/flow?${new URLSearchParams({ node: nodes[0] ?? "" })}`);
    }
    return (
      <Form action={add} submit="Add to the draft" onCancel={onClose}>
        <p className="muted">
          These calls become new nodes in the site's draft, with a handoff on each error. The rest of the draft stays as
          it is, and nothing changes for visitors until you publish.
        </p>
        <ol className="card planned-calls" aria-label="Calls" aria-busy={query.isPlaceholderData}>
          {plan.calls.map((call) => (
            <li key={call.id}>
              <CheckField
                label={call.label}
                hint={call.unusable ?? undefined}
                disabled={call.unusable !== null}
                checked={calls.includes(call.id)}
                onChange={() => setChoices({ ...choices, calls: toggled(calls, call.id) })}
              />
              {call.values.map((value) => (
                <ValueRow
                  key={value.id}
                  value={value}
                  way={choices.ways[value.id]}
                  onChoose={(way) => setChoices({ calls, ways: { ...choices.ways, [value.id]: way } })}
                />
              ))}
              {call.warnings.map((warning) => (
                <p key={warning} className="hint planned-warning">
                  {warning}
                </p>
              ))}
            </li>
          ))}
        </ol>
        <TextField
          label="What it does"
          hint={`The flow first asks: “I can do this for you: ${title || "…"}. Shall I?”`}
          value={title}
          maxLength={100}
          autoComplete="off"
          required
          onChange={({ target }) => setTyped({ ...typed, title: target.value })}
        />
        <TextField
          label="Offer it when a visitor mentions"
          hint={`Words or phrases, with commas between. ${
            plan.needs_words ? "Other messages are answered as before." : "With none, it is offered for every message."
          }`}
          value={words}
          autoComplete="off"
          required={plan.needs_words}
          onChange={({ target }) => setTyped({ ...typed, words: target.value })}
        />
      </Form>
    );
  }

  return (
    <Dialog title="Make a flow from these calls" wide onClose={onClose}>
      <Loaded query={query}>{form}</Loaded>
    </Dialog>
  );
}

function inWords({ source, becomes }: PlannedValue): string {
  const variable = becomes.replace(/^\{\{ | \}\}$/g, "");
  return {
    asked: `Each visitor is asked: “${becomes}”`,
    result: `From an earlier result: ${variable}`,
    visitor: `From who the visitor is: ${variable}`,
    fixed: "Kept, the same for every visitor",
    partly: `Becomes “${becomes}”`,
  }[source];
}

function ValueRow({ value, way, onChoose }: { value: PlannedValue; way?: Way; onChoose: (way?: Way) => void }) {
  const { label, was, source, can_keep } = value;
  const [mayAsk, mayKeep] = [way || source !== "asked", can_keep && (way || source !== "fixed")];
  return (
    <div className="planned-value">
      <div>
        <p>
          <span className="muted">{label}:</span> <bdi>{was ?? "not stored"}</bdi>
        </p>
        <p className="hint">{inWords(value)}</p>
      </div>
      {(mayAsk || mayKeep) && (
        <select
          className="input"
          aria-label={`Where ${label} comes from`}
          value={way ?? ""}
          onChange={({ target }) => onChoose((target.value || undefined) as Way | undefined)}
        >
          <option value="">As proposed</option>
          {mayAsk && <option value="ask">Ask each visitor</option>}
          {mayKeep && <option value="keep">Keep for all</option>}
        </select>
      )}
    </div>
  );
}

import "./editing.css";
import { type MouseEvent, type ReactNode, type Ref, useId } from "react";
import { Button } from "../ui/Button";
import { Notice } from "../ui/states";
import { useDraft } from "./draft";
import { labelOf, type Values } from "./fields";
import type { Editable } from "./save";

const CONTEXT_LINES = 2;

interface ConflictProps<Saved extends object, V extends Values> {
  editable: Editable<Saved, V>;
  ref?: Ref<HTMLFieldSetElement>;
  field: string;
  mine: unknown;
  theirs: unknown;
  onKeepMine: () => void;
  onUseTheirs: () => void;
}

export function Conflict<Saved extends object, V extends Values>(props: ConflictProps<Saved, V>) {
  const { editable, ref, field, mine, theirs, onKeepMine, onUseTheirs } = props;
  const id = useId();
  const [theirText, myText] = differingParts(inWords(editable, field, theirs), inWords(editable, field, mine));
  const choose = (choice: () => void) => (event: MouseEvent<HTMLButtonElement>) => {
    // This button is about to go, and the focus would go with it.
    event.currentTarget.form?.querySelector<HTMLElement>("[type=submit]")?.focus();
    choice();
  };
  return (
    <fieldset ref={ref} tabIndex={-1} className="conflict" aria-labelledby={id}>
      <p role="alert" id={id}>
        Someone else changed <strong>{labelOf(editable.labels, field)}</strong> while you were editing it.
      </p>
      <div className="conflict-values">
        <Side name="Theirs" text={theirText}>
          <Button small onClick={choose(onUseTheirs)}>
            Use theirs
          </Button>
        </Side>
        <Side name="Yours" text={myText}>
          <Button small onClick={choose(onKeepMine)}>
            Keep mine
          </Button>
        </Side>
      </div>
    </fieldset>
  );
}

/** Stands in for the form of something that is gone, so that what was written can still be copied. */
export function Deleted<Saved extends object, V extends Values>({ editable }: { editable: Editable<Saved, V> }) {
  const [{ touched }] = useDraft(editable.draft);
  return (
    <div className="form">
      <Notice tone="danger">Someone has deleted this, so it cannot be saved.</Notice>
      {Object.entries(touched).map(([field, { to }]) => (
        <Side
          key={field}
          name={`${labelOf(editable.labels, field)}, as you had it`}
          text={inWords(editable, field, to)}
        />
      ))}
    </div>
  );
}

function Side({ name, text, children }: { name: string; text: string; children?: ReactNode }) {
  return (
    <div className="conflict-side">
      <span className="field-label">{name}</span>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long text scrolls, which needs the focus */}
      <pre dir="auto" tabIndex={0}>
        {text}
      </pre>
      {children}
    </div>
  );
}

/** Leaves out the lines that two long texts begin and end with alike, so that their difference is in view. */
function differingParts(one: string, other: string): [string, string] {
  const [ours, others] = [one.split("\n"), other.split("\n")];
  const shorter = Math.min(ours.length, others.length);
  let [head, tail] = [0, 0];
  while (head < shorter && ours[head] === others[head]) head++;
  while (head + tail < shorter && ours.at(-1 - tail) === others.at(-1 - tail)) tail++;
  const [before, after] = [Math.max(head - CONTEXT_LINES, 0), Math.max(tail - CONTEXT_LINES, 0)];
  const cut = (lines: string[]) =>
    [before ? "…" : [], lines.slice(before, lines.length - after), after ? "…" : []].flat().join("\n");
  return [cut(ours), cut(others)];
}

function inWords({ show }: Pick<Editable<object, Values>, "show">, field: string, value: unknown): string {
  const plain = typeof value === "boolean" ? (value ? "On" : "Off") : [value ?? []].flat().join(", ");
  return (show?.(field, value) ?? plain) || "(nothing)";
}

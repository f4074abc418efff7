import "./editing.css";
import { type MouseEvent, type ReactNode, type Ref, useId } from "react";
import { Button } from "../ui/Button";
import { Notice } from "../ui/states";
import { useStored } from "../ui/stored";
import { UNTOUCHED, useDraftKey } from "./draft";
import { labelOf, type Values } from "./fields";
import type { Editable } from "./save";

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
        <Side name="Theirs" text={inWords(editable, field, theirs)}>
          <Button small onClick={choose(onUseTheirs)}>
            Use theirs
          </Button>
        </Side>
        <Side name="Yours" text={inWords(editable, field, mine)}>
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
  const [{ touched }] = useStored(useDraftKey(editable.draft), UNTOUCHED);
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

function inWords({ show }: Pick<Editable<object, Values>, "show">, field: string, value: unknown): string {
  const plain = typeof value === "boolean" ? (value ? "On" : "Off") : [value ?? []].flat().join(", ");
  return (show?.(field, value) ?? plain) || "(nothing)";
}

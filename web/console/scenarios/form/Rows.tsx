// biome-ignore-all lint/suspicious/noArrayIndexKey: a row's text changes as it is typed, and its place does not

import { Plus, X } from "lucide-react";
import { type ChangeEvent, type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { Button } from "../../ui/Button";

interface RowsProps<Row> {
  /** What one row is, such as "message". */
  noun: string;
  rows: Row[];
  blank: Row;
  /** With no more rows than this, none can be removed. */
  fewest?: number;
  onChange: (rows: Row[]) => void;
  /** Stands beside the button that adds a row. */
  beside?: ReactNode;
  children: (row: Row, replace: (row: Row) => void, number: number) => ReactNode;
}

/** A list that grows and shrinks, and keeps the focus while it does. */
export function Rows<Row>({ noun, rows, blank, fewest = 0, onChange, beside, children }: RowsProps<Row>) {
  const list = useRef<HTMLUListElement>(null);
  const addButton = useRef<HTMLButtonElement>(null);
  function add() {
    flushSync(() => onChange([...rows, blank]));
    list.current?.lastElementChild?.querySelector<HTMLElement>("input, textarea")?.focus();
  }
  function remove(place: number) {
    onChange(rows.toSpliced(place, 1));
    addButton.current?.focus();
  }
  return (
    <>
      <ul className="scenario-rows" ref={list}>
        {rows.map((row, place) => (
          <li key={place}>
            <div>{children(row, (changed) => onChange(rows.with(place, changed)), place + 1)}</div>
            {rows.length > fewest && (
              <Button
                look="quiet"
                small
                icon={X}
                aria-label={`Remove ${noun} ${place + 1}`}
                onClick={() => remove(place)}
              />
            )}
          </li>
        ))}
      </ul>
      <div className="scenario-add">
        <Button ref={addButton} small icon={Plus} onClick={add}>
          Add {/^[aeiou]/.test(noun) ? "an" : "a"} {noun}
        </Button>
        {beside}
      </div>
    </>
  );
}

type TextOf<Row> = { [Part in keyof Row]: Row[Part] extends string ? Part : never }[keyof Row];

/** Gives the props of the control for one part of a row. */
export function textsOf<Row extends object>(row: Row, replace: (row: Row) => void) {
  return (part: TextOf<Row>) => ({
    value: row[part] as string,
    onChange: ({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement>) =>
      replace({ ...row, [part]: target.value }),
  });
}

export const CODE = { className: "input mono", spellCheck: false, autoCapitalize: "off", autoComplete: "off" };

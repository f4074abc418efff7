// The settings that have a row for each item.

// biome-ignore-all lint/suspicious/noArrayIndexKey: a row's text changes as it is typed, and its place does not

import { ArrowUp, Plus, X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { Button } from "../../ui/Button";
import { isObject } from "../../ui/json";
import { strings } from "../model/flow";
import { asText, Errors, Frame, type SettingProps, useTyped } from "./controls";

function unused(stem: string, taken: string[]): string {
  let number = taken.length + 1;
  while (taken.includes(`${stem}${number}`)) number++;
  return `${stem}${number}`;
}

interface RowProps {
  label: string;
  names: string[];
  index: number;
  onRename: (name: string) => void;
  onRemove: () => void;
  children?: ReactNode;
}

/** Its name is a port or a key, so it is stored only while it is neither empty nor another row's. */
function Row({ label, names, index, onRename, onRemove, children }: RowProps) {
  const { input, errors } = useTyped(names[index] ?? "", (text) => {
    const name = text.trim();
    if (name === "") throw new Error("It cannot be empty.");
    if (names.toSpliced(index, 1).includes(name)) throw new Error("Another one has this text.");
    onRename(name);
    return name;
  });
  return (
    <li>
      <div className="flow-row">
        <input className="input" aria-label={label} aria-invalid={errors.length > 0} {...input} />
        {children}
        <Button look="quiet" small icon={X} aria-label={`Remove ${label.toLowerCase()}`} onClick={onRemove} />
      </div>
      <Errors errors={errors} />
    </li>
  );
}

function Rows({ add, onAdd, children }: { add: string; onAdd?: () => void; children: ReactNode }) {
  const list = useRef<HTMLUListElement>(null);
  function addAndSelect() {
    flushSync(() => onAdd?.());
    const input = list.current?.lastElementChild?.querySelector("input");
    input?.focus();
    input?.select();
  }
  return (
    <>
      <ul className="flow-rows" ref={list}>
        {children}
      </ul>
      <Button small icon={Plus} disabled={!onAdd} onClick={addAndSelect}>
        {add}
      </Button>
    </>
  );
}

export function Buttons(setting: SettingProps) {
  const { schema, value, onChange } = setting;
  const buttons = strings(value);
  const hasRoom = buttons.length < (schema.maxItems ?? Infinity);
  const add = () => onChange([...buttons, unused("Answer ", buttons)]);
  return (
    <Frame {...setting} group>
      {() => (
        <Rows add="Add a button" onAdd={hasRoom ? add : undefined}>
          {buttons.map((button, index) => (
            <Row
              key={index}
              label={`Button ${index + 1}`}
              names={buttons}
              index={index}
              onRename={(text) => onChange(buttons.with(index, text))}
              onRemove={() => onChange(buttons.toSpliced(index, 1))}
            >
              <Button
                look="quiet"
                small
                icon={ArrowUp}
                aria-label={`Move button ${index + 1} up`}
                disabled={index === 0}
                onClick={() => onChange(buttons.toSpliced(index, 1).toSpliced(index - 1, 0, button))}
              />
            </Row>
          ))}
        </Rows>
      )}
    </Frame>
  );
}

export function Headers(setting: SettingProps) {
  const headers = Object.entries(isObject(setting.value) ? setting.value : {});
  const names = headers.map(([name]) => name);
  const store = (headers: [string, unknown][]) => setting.onChange(Object.fromEntries(headers));
  return (
    <Frame {...setting} group>
      {() => (
        <Rows add="Add a header" onAdd={() => store([...headers, [unused("X-Header-", names), ""]])}>
          {headers.map(([name, value], index) => (
            <Row
              key={index}
              label={`Header ${index + 1}`}
              names={names}
              index={index}
              onRename={(name) => store(headers.with(index, [name, value]))}
              onRemove={() => store(headers.toSpliced(index, 1))}
            >
              <input
                className="input"
                aria-label={`Value of header ${index + 1}`}
                spellCheck={false}
                value={asText(value)}
                onChange={({ target }) => store(headers.with(index, [name, target.value]))}
              />
            </Row>
          ))}
        </Rows>
      )}
    </Frame>
  );
}

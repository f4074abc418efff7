// The inputs of a settings form. Each writes to the draft as it is typed in; and what is no value yet as `Unfinished`.

import { type ComponentProps, type ReactNode, useId, useRef, useState } from "react";
import { Prose } from "../../catalogue/Prose";
import { isObject } from "../../ui/json";
import { parse } from "../model/file";
import { Unfinished } from "../model/unfinished";
import type { SettingSchema } from "../queries";

export interface SettingProps {
  label: string;
  schema: SettingSchema;
  /** Whether it may be left out, and has no default that could be written in its place. */
  isOptional: boolean;
  /** Undefined where the default applies. It may be `Unfinished`. */
  value: unknown;
  errors: string[];
  onChange: (value: unknown) => void;
}

type ControlProps = Pick<ComponentProps<"input">, "id" | "className" | "aria-describedby" | "aria-invalid">;

interface FrameProps extends Pick<SettingProps, "label" | "schema" | "errors"> {
  children: (control: ControlProps) => ReactNode;
  /** Several inputs, each with a label of its own. */
  group?: boolean;
}

export function Frame({ label, schema: { description }, errors, group, children }: FrameProps) {
  const id = useId();
  const [Box, Label] = group ? (["fieldset", "legend"] as const) : (["div", "label"] as const);
  return (
    <Box className="field">
      <Label className="field-label" htmlFor={group ? undefined : id}>
        {label}
      </Label>
      {children({ id, className: "input", "aria-describedby": `${id}-notes`, "aria-invalid": errors.length > 0 })}
      <div id={`${id}-notes`}>
        <Errors errors={errors} />
        {description && (
          <p className="hint">
            <Prose text={description} />
          </p>
        )}
      </div>
    </Box>
  );
}

export function Errors({ errors }: { errors: string[] }) {
  return errors.map((error) => (
    <p className="flow-error" key={error}>
      <Prose text={error} />
    </p>
  ));
}

/**
 * Text that stands for a value. `store` throws why the text is none, or else stores it and returns how it reads then.
 * What was typed gives way when the value is changed from elsewhere, as by undo.
 */
export function useTyped(stored: string, store: (text: string) => string) {
  const [typed, setTyped] = useState({ text: stored, stored, errors: [] as string[] });
  if (typed.stored !== stored) setTyped({ text: stored, stored, errors: [] });
  function onChange({ target: { value: text } }: { target: { value: string } }) {
    try {
      setTyped({ text, stored: store(text), errors: [] });
    } catch (error) {
      setTyped({ text, stored, errors: [`Not saved. ${(error as Error).message}`] });
    }
  }
  return { input: { value: typed.text, onChange }, errors: typed.errors };
}

/** Text that `read` makes the setting's value, or throws why it cannot. The draft keeps the text in that case. */
function useParsed(
  { value, onChange }: SettingProps,
  show: (value: unknown) => string,
  read: (text: string) => unknown,
) {
  return useTyped(value instanceof Unfinished ? value.text : show(value), (text) => {
    try {
      const parsed = text.trim() === "" ? undefined : read(text.trim());
      onChange(parsed);
      return show(parsed);
    } catch (error) {
      onChange(new Unfinished(text, (error as Error).message));
      return text;
    }
  }).input;
}

/** A draft can hold anything, and it must be seen to be corrected. */
export function asText(value: unknown): string {
  return typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);
}

export function Line({ code, list, ...setting }: SettingProps & { code?: boolean; list?: string }) {
  const { schema, isOptional, value, onChange } = setting;
  return (
    <Frame {...setting}>
      {(control) => (
        <input
          {...control}
          className={code ? "input mono" : "input"}
          list={list}
          spellCheck={!code}
          autoComplete="off"
          autoCapitalize={code ? "off" : undefined}
          value={asText(value ?? schema.default)}
          onChange={({ target }) => onChange(isOptional && target.value === "" ? undefined : target.value)}
        />
      )}
    </Frame>
  );
}

/** Several lines. With `variables` it is a template, and each can be put in at the caret. */
export function Lines({ variables, ...setting }: SettingProps & { variables?: string[] }) {
  const { label, schema, isOptional, value, onChange } = setting;
  const area = useRef<HTMLTextAreaElement>(null);
  function insert(variable: string) {
    if (!area.current) return;
    area.current.setRangeText(`{{ ${variable} }}`, area.current.selectionStart, area.current.selectionEnd, "end");
    area.current.focus();
    onChange(area.current.value);
  }
  return (
    <Frame {...setting}>
      {(control) => (
        <>
          <textarea
            {...control}
            ref={area}
            dir="auto"
            value={asText(value ?? schema.default)}
            placeholder={isOptional && value !== "" ? "A standard sentence, in the visitor's language" : undefined}
            onChange={({ target }) => onChange(isOptional && target.value === "" ? undefined : target.value)}
          />
          {isOptional && !schema.pattern && !value && (
            <label className="check">
              <input
                type="checkbox"
                checked={value === ""}
                onChange={({ target }) => onChange(target.checked ? "" : undefined)}
              />
              Say nothing
            </label>
          )}
          {variables && (
            <details className="flow-variables">
              <summary>Insert a variable</summary>
              <fieldset aria-label={`Variables for ${label}`}>
                {variables.map((variable) => (
                  <button key={variable} type="button" onClick={() => insert(variable)}>
                    {variable}
                  </button>
                ))}
              </fieldset>
            </details>
          )}
        </>
      )}
    </Frame>
  );
}

export function Count(setting: SettingProps) {
  const input = useParsed(setting, asText, (text) => {
    if (!/^\d{1,15}$/.test(text)) throw new Error(`${setting.label} must be a whole number.`);
    return Number(text);
  });
  return (
    <Frame {...setting}>
      {(control) => <input {...control} {...input} inputMode="numeric" placeholder={asText(setting.schema.default)} />}
    </Frame>
  );
}

export function Choice({ labels, ...setting }: SettingProps & { labels?: Record<string, string> }) {
  const { schema, value, onChange } = setting;
  const chosen = asText(value ?? schema.default);
  const options = new Map(labels ? Object.entries(labels) : schema.enum?.map((option) => [option, option]));
  if (!options.has(chosen)) options.set(chosen, chosen);
  return (
    <Frame {...setting}>
      {(control) => (
        <select {...control} value={chosen} onChange={({ target }) => onChange(target.value)}>
          {[...options].map(([option, label]) => (
            <option key={option} value={option}>
              {label}
            </option>
          ))}
        </select>
      )}
    </Frame>
  );
}

export function Flag({ label, schema, value, errors, onChange }: SettingProps) {
  return (
    <div className="field">
      <label className="check field-label">
        <input type="checkbox" checked={value === true} onChange={({ target }) => onChange(target.checked)} />
        {label}
      </label>
      <Errors errors={errors} />
      <p className="hint">{schema.description}</p>
    </div>
  );
}

export function Json({ children, ...setting }: SettingProps & { children?: ReactNode }) {
  const show = (value: unknown) => JSON.stringify(value, null, 2) ?? "";
  const input = useParsed(setting, show, (text) => {
    const json = parse(text, `The text in ${setting.label}`);
    if (setting.schema.type === "object" && !isObject(json)) throw new Error(`${setting.label} must be an object.`);
    return json;
  });
  return (
    <Frame {...setting}>
      {(control) => (
        <>
          <textarea
            {...control}
            {...input}
            className="input mono"
            spellCheck={false}
            placeholder='{ "name": "{{ variable }}" }'
          />
          {children}
        </>
      )}
    </Frame>
  );
}

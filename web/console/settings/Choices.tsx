import { useId } from "react";
import { toggled } from "../editing/fields";

interface ChoicesProps<T extends string> {
  legend: string;
  /** Each value as the API spells it, with what it means. */
  options: Record<T, string>;
  chosen: readonly T[];
  onChange: (chosen: T[]) => void;
}

/** Checkboxes for a list of the API's own words, such as scopes or events. */
export function Choices<T extends string>({ legend, options, chosen, onChange }: ChoicesProps<T>) {
  const id = useId();
  return (
    <fieldset>
      <legend className="field-label">{legend}</legend>
      <div className="field">
        {(Object.keys(options) as T[]).map((value) => (
          <label key={value} className="check settings-choice">
            <input
              type="checkbox"
              checked={chosen.includes(value)}
              onChange={() => onChange(toggled(chosen, value))}
              aria-labelledby={`${id}-${value}`}
              aria-describedby={`${id}-${value}-hint`}
            />
            <span>
              <code id={`${id}-${value}`}>{value}</code>
              <span id={`${id}-${value}-hint`} className="hint">
                {options[value]}
              </span>
            </span>
          </label>
        ))}
      </div>
    </fieldset>
  );
}

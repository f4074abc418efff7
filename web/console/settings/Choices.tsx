import { useId } from "react";

interface ChoicesProps<T extends string> {
  legend: string;
  name: string;
  /** Each value as the API spells it, with what it means. */
  options: Record<T, string>;
  chosen: readonly T[];
}

/** Checkboxes for a list of the API's own words, such as scopes or events. */
export function Choices<T extends string>({ legend, name, options, chosen }: ChoicesProps<T>) {
  const id = useId();
  return (
    <fieldset>
      <legend className="field-label">{legend}</legend>
      <div className="field">
        {(Object.keys(options) as T[]).map((value) => (
          <label key={value} className="check settings-choice">
            <input
              type="checkbox"
              name={name}
              value={value}
              defaultChecked={chosen.includes(value)}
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

import "./parts.css";

interface ChoicesProps<T> {
  label: string;
  options: { value: T; label: string; note?: string }[];
  chosen: T[];
  onChange: (chosen: T[]) => void;
}

export function Choices<T extends string>({ label, options, chosen, onChange }: ChoicesProps<T>) {
  const toggle = (value: T) => (chosen.includes(value) ? chosen.filter((one) => one !== value) : [...chosen, value]);
  return (
    <fieldset className="choices" aria-label={label}>
      {options.map(({ value, label, note }) => (
        <label className="check" key={value}>
          <input type="checkbox" checked={chosen.includes(value)} onChange={() => onChange(toggle(value))} />
          <span>
            <bdi>{label}</bdi> {note && <span className="hint">{note}</span>}
          </span>
        </label>
      ))}
    </fieldset>
  );
}

import type { ChangeEvent, KeyboardEvent } from "react";
import { isPlainEnter } from "../../ui/keys";
import { type Field, show } from "./fields";

interface ControlProps {
  field: Field;
  required: boolean;
  asJson: boolean;
  text: string;
  onText: (text: string) => void;
  /** What ties the control to its label, hint and errors. */
  attributes: { id: string; "data-path": string; "aria-invalid": boolean; "aria-describedby": string };
}

export function isCheckbox(field: Field, required: boolean): boolean {
  return field.kind === "boolean" && required && !field.nullable;
}

/** The one input of a field that has no parts. */
export function Control({ field, required, asJson, text, onText, attributes }: ControlProps) {
  const fallback =
    required || field.schema.default === undefined ? undefined : `Default: ${show(field.schema.default)}`;
  const props = {
    ...attributes,
    className: "input",
    value: text,
    "aria-required": required,
    onChange: (event: ChangeEvent<{ value: string }>) => onText(event.target.value),
  };

  if (asJson) return <textarea {...props} className="input mono" rows={3} spellCheck={false} placeholder={fallback} />;
  if (isCheckbox(field, required)) {
    return (
      <input
        {...attributes}
        type="checkbox"
        checked={text === "true"}
        onChange={(event) => onText(String(event.target.checked))}
      />
    );
  }
  switch (field.kind) {
    case "boolean":
      return (
        <select {...props}>
          <option value="">{fallback ?? "Not set"}</option>
          <option value="true">Yes</option>
          <option value="false">No</option>
        </select>
      );
    case "choice":
      return (
        <select {...props}>
          <option value="">{fallback ?? (required && !field.nullable ? "Choose…" : "Not set")}</option>
          {field.choices.map(({ label }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: the index is the option's value, and labels may repeat
            <option key={index} value={index}>
              {label}
            </option>
          ))}
        </select>
      );
    case "number":
    case "integer":
      // A browser's own number field drops a comma without a word, and makes 1250 of 12,50.
      return <input {...props} inputMode={hasOnlyDigits(field) ? "numeric" : undefined} placeholder={fallback} />;
    case "date":
      return <input {...props} type="date" />;
    case "date-time":
      return <input {...props} type="datetime-local" />;
    default:
      // An <input> would drop the line breaks of pasted text.
      return (
        <textarea
          {...props}
          rows={1}
          dir="auto"
          autoCapitalize="off"
          placeholder={fallback}
          onKeyDown={submitOnEnter}
        />
      );
  }
}

/** A phone's keypad for numbers may have neither a minus nor a point. */
function hasOnlyDigits({ kind, schema: { minimum } }: Field): boolean {
  return kind === "integer" && typeof minimum === "number" && minimum >= 0;
}

function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (!isPlainEnter(event)) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

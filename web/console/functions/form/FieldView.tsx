import "./form.css";
import { Braces, Plus, TextCursorInput, X } from "lucide-react";
import { type ReactNode, useId } from "react";
import type { FieldError } from "../../api/types";
import { Button } from "../../ui/Button";
import { Control, isCheckbox } from "./Control";
import { blankDraft, type Draft, jsonDraft, newItem, partOf, pointerTo, readDraft, toDraft } from "./draft";
import type { PlacedErrors } from "./errors";
import { type Field, show } from "./fields";

interface FieldProps {
  field: Field;
  /** The property's name, or "Item 2". */
  name: string;
  path: string;
  required: boolean;
  draft: Draft;
  errors: PlacedErrors;
  /** `path` names the field that was edited, which may lie inside this one. */
  onChange: (draft: Draft, path: string) => void;
  onErrors: (errors: FieldError[]) => void;
  /** Given for the items of a list. */
  onRemove?: () => void;
}

/** The whole form. Its frame is the function's own, so it has no label. */
export function RootView(props: Pick<FieldProps, "field" | "draft" | "errors" | "onChange" | "onErrors">) {
  const id = useId();
  const root = { ...props, name: "Arguments", path: "", required: true };
  if (props.draft.kind === "json") return <Single {...root} field={{ kind: "json", schema: {}, nullable: false }} />;
  return (
    <>
      <Parts {...root} />
      <Errors id={id} messages={props.errors.get("")} />
    </>
  );
}

/** Switches between a field's inputs and its JSON, carrying the value across, unless that cannot be read. */
export function switchJson({ field, required, draft, path, onChange, onErrors }: Omit<FieldProps, "name" | "errors">) {
  const { value, errors } = readDraft(field, required, draft, path);
  if (errors.length > 0) return onErrors(errors);
  if (draft.kind !== "json") return onChange(jsonDraft(value), path);
  const next = value === undefined ? blankDraft(field, required) : toDraft(field, required, value);
  if (next.kind === "json")
    onErrors([{ path, message: "The form has no inputs for this value, so it stays as JSON." }]);
  else onChange(next, path);
}

function FieldView(props: FieldProps) {
  return props.draft.kind === "input" || props.draft.kind === "json" ? <Single {...props} /> : <Compound {...props} />;
}

function Single(props: FieldProps) {
  const { field, name, path, required, draft, errors, onChange, onRemove } = props;
  const id = useId();
  const asJson = draft.kind === "json";
  const checkbox = !asJson && isCheckbox(field, required);
  const control = (
    <Control
      field={field}
      required={required}
      asJson={asJson}
      text={"text" in draft ? draft.text : ""}
      onText={(text) => onChange({ kind: asJson ? "json" : "input", text }, path)}
      attributes={{
        id,
        "data-path": path,
        "aria-invalid": errors.has(path),
        "aria-describedby": `${id}-errors ${id}-hint`,
      }}
    />
  );
  return (
    <div className="field argument">
      <div className={checkbox ? "argument-head check" : "argument-head"}>
        {checkbox && control}
        <label className="field-label" htmlFor={id}>
          <Label {...props} />
        </label>
        {asJson && field.kind !== "json" && (
          <Button
            look="quiet"
            small
            icon={TextCursorInput}
            aria-label={`Edit ${name} in the form`}
            onClick={() => switchJson(props)}
          />
        )}
        {onRemove && <Button look="quiet" small icon={X} aria-label={`Remove ${name}`} onClick={onRemove} />}
      </div>
      {!checkbox && control}
      <Errors id={`${id}-errors`} messages={errors.get(path)} />
      <Hint id={`${id}-hint`} {...props} />
    </div>
  );
}

function Compound(props: FieldProps) {
  const { field, name, path, required, draft, errors, onChange, onRemove } = props;
  const id = useId();
  const removable = draft.kind === "group" && (!required || field.nullable);
  const remove = onRemove ?? (removable ? () => onChange({ kind: "absent" }, path) : undefined);
  return (
    <fieldset
      className="field argument"
      data-path={path}
      aria-labelledby={id}
      aria-describedby={`${id}-errors ${id}-hint`}
    >
      <div className="argument-head">
        <p className="field-label" id={id}>
          <Label {...props} />
        </p>
        <Button
          look="quiet"
          small
          icon={Braces}
          aria-label={`Edit ${name} as JSON`}
          onClick={() => switchJson(props)}
        />
        {remove && <Button look="quiet" small icon={X} aria-label={`Remove ${name}`} onClick={remove} />}
      </div>
      <Hint id={`${id}-hint`} {...props} />
      <div className="argument-parts">
        <Parts {...props} />
      </div>
      <Errors id={`${id}-errors`} messages={errors.get(path)} />
    </fieldset>
  );
}

function Parts({ field, name, path, draft, errors, onChange, onErrors }: FieldProps): ReactNode {
  if (field.kind === "group" && draft.kind === "group") {
    return field
      .properties()
      .map((property) => (
        <FieldView
          key={property.name}
          {...property}
          path={pointerTo(path, property.name)}
          draft={partOf(draft, property.name) ?? { kind: "absent" }}
          errors={errors}
          onErrors={onErrors}
          onChange={(value, edited) =>
            onChange({ kind: "group", values: [...new Map(draft.values).set(property.name, value)] }, edited)
          }
        />
      ));
  }
  if (field.kind === "list" && draft.kind === "list") {
    const { items } = draft;
    return (
      <>
        {items.map((item, index) => (
          <FieldView
            key={item.key}
            field={field.item()}
            name={`Item ${index + 1}`}
            path={pointerTo(path, index)}
            required
            draft={item.draft}
            errors={errors}
            onErrors={onErrors}
            onChange={(value, edited) =>
              onChange({ kind: "list", items: items.with(index, { ...item, draft: value }) }, edited)
            }
            onRemove={() => onChange({ kind: "list", items: items.toSpliced(index, 1) }, path)}
          />
        ))}
        <Button
          small
          icon={Plus}
          aria-label={`Add item to ${name}`}
          onClick={() => onChange({ kind: "list", items: [...items, newItem(blankDraft(field.item(), true))] }, path)}
        >
          Add item
        </Button>
      </>
    );
  }
  return (
    <Button small icon={Plus} aria-label={`Add ${name}`} onClick={() => onChange(blankDraft(field, true), path)}>
      Add
    </Button>
  );
}

function labelOf({ field: { schema }, name, onRemove }: FieldProps): string {
  const candidates = onRemove ? [] : [schema.description, schema.title];
  return show(candidates.find((text) => typeof text === "string" && text.trim() !== "") ?? name);
}

function Label(props: FieldProps) {
  return (
    <>
      <bdi>{labelOf(props)}</bdi>
      {props.required && props.path !== "" && !props.onRemove && (
        <span className="argument-required" title="Required" aria-hidden>
          {"\u00a0*"}
        </span>
      )}
    </>
  );
}

function Hint({ id, ...props }: FieldProps & { id: string }) {
  const { field, name, draft, required, onRemove } = props;
  const { minimum, maximum, description } = field.schema;
  // Zod gives every integer the bounds of JavaScript's, which tell a member nothing.
  const isBound = (value: unknown) => typeof value === "number" && Math.abs(value) < Number.MAX_SAFE_INTEGER;
  const notes = [
    onRemove && typeof description === "string" && description && show(description),
    draft.kind === "json" && "JSON",
    draft.kind === "input" && field.kind === "date-time" && "your time zone",
    isBound(minimum) && `at least ${minimum}`,
    isBound(maximum) && `at most ${maximum}`,
    required && field.nullable && field.kind !== "list" && "null if left empty",
  ].filter(Boolean);
  return (
    <p className="hint argument-hint" id={id}>
      {labelOf(props).toLowerCase() !== show(name).toLowerCase() && <code>{show(name)}</code>}
      {notes.length > 0 && <span>{notes.join(", ")}</span>}
    </p>
  );
}

function Errors({ id, messages }: { id: string; messages: string[] | undefined }) {
  return (
    messages && (
      <div className="argument-errors" id={id}>
        {messages.map((message) => (
          <p key={message}>{message}</p>
        ))}
      </div>
    )
  );
}

import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useId } from "react";
import { Button } from "./Button";
import { Failure } from "./states";

interface FormProps {
  /** What it throws is shown in the form, and what was typed stays. */
  action: (form: FormData) => Promise<unknown>;
  submit: string;
  /** Shown once the action has succeeded, until the next edit. */
  done?: string;
  clearWhenDone?: boolean;
  destructive?: boolean;
  onCancel?: () => void;
  children: ReactNode;
}

export function Form({ action, submit, done, clearWhenDone, destructive, onCancel, children }: FormProps) {
  const mutation = useMutation({
    mutationFn: async (form: HTMLFormElement) => {
      await action(new FormData(form));
      if (clearWhenDone) form.reset();
    },
  });
  return (
    <form
      className="form"
      onChange={() => mutation.isSuccess && mutation.reset()}
      onSubmit={(event) => {
        event.preventDefault();
        mutation.mutate(event.currentTarget);
      }}
    >
      {children}
      <Failure error={mutation.error} />
      <div className="form-actions">
        {done && (
          <span className="hint" role="status">
            {mutation.isSuccess && done}
          </span>
        )}
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" look={destructive ? "destructive" : "primary"} busy={mutation.isPending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

export function text(form: FormData, name: string): string {
  return String(form.get(name) ?? "");
}

interface Labelled {
  label: string;
  hint?: string;
}

type ControlProps = { id: string; className: string; "aria-describedby": string | undefined };

function Field({ label, hint, children }: Labelled & { children: (control: ControlProps) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label className="field-label" htmlFor={id}>
        {label}
      </label>
      {children({ id, className: "input", "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <p className="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, ...rest }: Labelled & ComponentProps<"input">) {
  return (
    <Field label={label} hint={hint}>
      {(control) => <input {...control} {...rest} />}
    </Field>
  );
}

export function TextAreaField({ label, hint, ...rest }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field label={label} hint={hint}>
      {(control) => <textarea {...control} {...rest} />}
    </Field>
  );
}

export function SelectField({ label, hint, ...rest }: Labelled & ComponentProps<"select">) {
  return (
    <Field label={label} hint={hint}>
      {(control) => <select {...control} {...rest} />}
    </Field>
  );
}

export function CheckField({ label, hint, ...rest }: Labelled & ComponentProps<"input">) {
  const id = useId();
  return (
    <div className="check">
      <input type="checkbox" id={id} aria-describedby={hint && `${id}-hint`} {...rest} />
      <div>
        <label className="field-label" htmlFor={id}>
          {label}
        </label>
        {hint && (
          <p className="hint" id={`${id}-hint`}>
            {hint}
          </p>
        )}
      </div>
    </div>
  );
}

export function NewPasswordField(props: Labelled & ComponentProps<"input">) {
  return (
    <TextField type="password" autoComplete="new-password" minLength={10} hint="At least 10 characters." {...props} />
  );
}

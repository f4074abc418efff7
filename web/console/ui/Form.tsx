import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, type KeyboardEvent, type MouseEvent, type ReactNode, useId, useRef } from "react";
import { randomId } from "../api/client";
import { Button } from "./Button";
import { Failure } from "./states";

/** Runs an action, but not while it is running. A render comes too late to stop a second press, so a ref does. */
export function useSubmit<Input = void>(action: (input: Input) => Promise<unknown>) {
  const running = useRef(false);
  const { mutateAsync, isPending, isSuccess, error, reset } = useMutation({ mutationFn: action });
  async function submit(input: Input) {
    if (running.current) return;
    running.current = true;
    // The failure is shown as `error`.
    await mutateAsync(input).catch(() => {});
    running.current = false;
  }
  return { submit, busy: isPending, succeeded: isSuccess, error, reset };
}

/** The rest of a double click, or a held Enter, would otherwise act again, or press whatever has appeared meanwhile. */
export const ignoreRepeats = {
  onClickCapture(event: MouseEvent) {
    if (event.detail < 2 || !(event.target as Element).closest(".form-actions button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  onKeyDownCapture(event: KeyboardEvent) {
    if (event.key === "Enter" && event.repeat && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
  },
};

interface FrameProps {
  submit: string;
  busy: boolean;
  error: Error | null;
  status?: string;
  destructive?: boolean;
  /** There is nothing to submit yet, so the button does not stand out. */
  idle?: boolean;
  /** Buttons that stand before the one that submits. */
  beside?: ReactNode;
  onSubmit: (form: HTMLFormElement) => void;
  onChange?: () => void;
  children: ReactNode;
}

/** How every form looks, and what submits it. */
export function FormFrame({
  submit,
  busy,
  error,
  status,
  destructive,
  idle,
  beside,
  onSubmit,
  onChange,
  children,
}: FrameProps) {
  return (
    <form
      className="form"
      {...ignoreRepeats}
      onChange={onChange}
      onKeyDown={(event) => {
        const isSearch = event.target instanceof HTMLInputElement && event.target.type === "search";
        if (event.key === "Enter" && isSearch) event.preventDefault();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(event.currentTarget);
      }}
    >
      {children}
      <Failure error={error} />
      <div className="form-actions">
        {status !== undefined && (
          <span className="hint" role="status">
            {status}
          </span>
        )}
        {beside}
        <Button type="submit" look={destructive ? "destructive" : idle ? undefined : "primary"} busy={busy}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

interface FormProps {
  /** What it throws is shown, and what was typed stays. The headers hold an idempotency key, which a retry repeats. */
  action: (form: FormData, headers: Record<string, string>) => Promise<unknown>;
  submit: string;
  /** Shown once the action has succeeded, until the next edit. */
  done?: string;
  clearWhenDone?: boolean;
  destructive?: boolean;
  onCancel?: () => void;
  children: ReactNode;
}

/** A form that acts, and keeps nothing: for a password or a confirmation. Settings use `EditForm` and `CreateForm`. */
export function Form({ action, submit, done, clearWhenDone, destructive, onCancel, children }: FormProps) {
  const key = useRef<string>(undefined);
  const acting = useSubmit(async (form: HTMLFormElement) => {
    key.current ??= randomId();
    await action(new FormData(form), { "Idempotency-Key": key.current });
    key.current = undefined;
    if (clearWhenDone) form.reset();
  });
  return (
    <FormFrame
      submit={submit}
      busy={acting.busy}
      error={acting.error}
      status={done && (acting.succeeded ? done : "")}
      destructive={destructive}
      beside={onCancel && <Button onClick={onCancel}>Cancel</Button>}
      onSubmit={acting.submit}
      onChange={() => acting.succeeded && acting.reset()}
    >
      {children}
    </FormFrame>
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

import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Button } from "./Button";
import { Form, ignoreRepeats } from "./Form";

interface DialogProps {
  title: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Keeps a `<dialog>` open for as long as it is rendered. The browser traps the focus, and returns it on closing. */
export function useModal() {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return ref;
}

export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const ref = useModal();
  const titleId = useId();
  return (
    <dialog
      ref={ref}
      className={wide ? "dialog wide" : "dialog"}
      aria-labelledby={titleId}
      onCancel={onClose}
      {...ignoreRepeats}
    >
      <h2 id={titleId}>{title}</h2>
      {children}
      <Button className="dialog-close" look="quiet" icon={X} aria-label="Close" onClick={onClose} />
    </dialog>
  );
}

interface ConfirmProps extends Omit<DialogProps, "wide"> {
  submit: string;
  action: () => Promise<unknown>;
}

/** Asks before something that cannot be undone. */
export function ConfirmDialog({ title, submit, action, onClose, children }: ConfirmProps) {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form action={() => action().then(onClose)} submit={submit} destructive onCancel={onClose}>
        <p className="muted">{children}</p>
      </Form>
    </Dialog>
  );
}

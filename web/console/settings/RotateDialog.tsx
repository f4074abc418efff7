import { type ReactNode, useState } from "react";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { SecretDialog } from "./parts";

interface RotateProps {
  name: string;
  /** What to do with the new secret. */
  use: string;
  /** Resolves to the new secret. With the headers, a retry gets the same one, and does not rotate twice. */
  rotate: (headers: Record<string, string>) => Promise<string>;
  onClose: () => void;
  /** What becomes of the old one. */
  children: ReactNode;
}

/** Asks before replacing a secret, then shows the new one. */
export function RotateDialog({ name, use, rotate, onClose, children }: RotateProps) {
  const [secret, setSecret] = useState<string>();
  return secret ? (
    <SecretDialog title={`New ${name}`} secret={secret} onClose={onClose}>
      {use}
    </SecretDialog>
  ) : (
    <Dialog title={`Rotate the ${name}?`} onClose={onClose}>
      <Form action={(_, headers) => rotate(headers).then(setSecret)} submit="Rotate" onCancel={onClose}>
        <p className="muted">{children}</p>
      </Form>
    </Dialog>
  );
}

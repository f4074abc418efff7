import { type ReactNode, useId } from "react";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/states";

export function Section({ title, lead, children }: { title: string; lead: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <section className="card settings-section" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        <p className="muted">{lead}</p>
      </header>
      {children}
    </section>
  );
}

interface SecretProps {
  title: string;
  secret: string;
  onClose: () => void;
  children: ReactNode;
}

/** Shows a secret that the server will not show again. */
export function SecretDialog({ title, secret, onClose, children }: SecretProps) {
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="form">
        <p className="muted">{children}</p>
        <Copyable label={title} text={secret} />
        <Notice tone="warning">Copy it now. It is not shown again.</Notice>
        <div className="form-actions">
          <Button look="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

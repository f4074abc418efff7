import { Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Unsaved } from "../editing/Unsaved";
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

interface ListSectionProps {
  title: string;
  lead: string;
  actions: ReactNode;
  children: ReactNode;
}

/** A section whose rows run from edge to edge. */
export function ListSection({ title, lead, actions, children }: ListSectionProps) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header className="settings-list-header">
        <div>
          <h2 id={id}>{title}</h2>
          <p className="muted">{lead}</p>
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}

interface EditableRowProps {
  name: string;
  detail: string;
  /** The name of its form's unsaved work. */
  draft: string;
  onEdit: () => void;
  onDelete: () => void;
}

export function EditableRow({ name, detail, draft, onEdit, onDelete }: EditableRowProps) {
  return (
    <li className="settings-row">
      <div>
        <strong className="truncate">{name}</strong>
        <span className="muted truncate">{detail}</span>
      </div>
      <Unsaved draft={draft} />
      <span className="settings-row-actions">
        <Button look="quiet" icon={Pencil} aria-label={`Edit ${name}`} onClick={onEdit} />
        <Button look="quiet" icon={Trash2} aria-label={`Delete ${name}`} onClick={onDelete} />
      </span>
    </li>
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

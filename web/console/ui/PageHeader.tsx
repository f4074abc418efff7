import type { ReactNode } from "react";
import { useTitle } from "./title";

/** A page's heading, with its actions as children. */
export function PageHeader({ title, lead, children }: { title: string; lead: string; children?: ReactNode }) {
  useTitle(title);
  return (
    <header className="page-header">
      <div>
        <h1>{title}</h1>
        <p className="muted">{lead}</p>
      </div>
      {children}
    </header>
  );
}

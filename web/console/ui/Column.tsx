import type { ReactNode } from "react";

/** A scrolling page that is no wider than its forms and lists need. */
export function Column({ children }: { children: ReactNode }) {
  return (
    <div className="page">
      <div className="column">{children}</div>
    </div>
  );
}

import "./session.css";
import type { ReactNode } from "react";
import logo from "../ui/logo.svg";
import { useTitle } from "../ui/title";

/** The frame of the pages that come before a session. */
export function Doorway({ title, lead, children }: { title: string; lead: string; children: ReactNode }) {
  useTitle(title);
  return (
    <main className="doorway">
      <div className="doorway-card">
        <header>
          <img src={logo} alt="" width={40} height={40} />
          <h1>{title}</h1>
          <p className="muted">{lead}</p>
        </header>
        {children}
      </div>
    </main>
  );
}

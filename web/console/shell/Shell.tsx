import "./shell.css";
import { Inbox, type LucideIcon, ScrollText, Settings, SquareFunction, WifiOff, Workflow } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useAlerts } from "../alerts/alerts";
import { useCommands } from "../commands/commands";
import { Palette } from "../commands/Palette";
import { SocketContext, useConnection } from "../live/live";
import type { ConnectionState } from "../live/socket";
import { useIsAdmin } from "../session/session";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import logo from "../ui/logo.svg";
import { AccountMenu } from "./AccountMenu";
import { Warnings } from "./Warnings";

const SECTIONS: { path: string; label: string; icon: LucideIcon; forAdmins?: boolean }[] = [
  { path: "/inbox", label: "Inbox", icon: Inbox },
  { path: "/flows", label: "Flow", icon: Workflow, forAdmins: true },
  { path: "/functions", label: "Functions", icon: SquareFunction, forAdmins: true },
  { path: "/audit", label: "Audit", icon: ScrollText },
  { path: "/settings", label: "Settings", icon: Settings },
];

const CONNECTION_LABELS: Record<ConnectionState, string> = {
  connecting: "Connecting",
  live: "Live",
  reconnecting: "Offline",
};

export function Shell({ children }: { children: ReactNode }) {
  const { socket, state } = useConnection();
  const isAdmin = useIsAdmin();
  const sections = SECTIONS.filter(({ forAdmins }) => isAdmin || !forAdmins);
  const [location, navigate] = useLocation();
  const waiting = useAlerts();
  useCommands(sections.map(({ path, label, icon }) => ({ group: "Go to", label, icon, run: () => navigate(path) })));
  const section = SECTIONS.find(({ path }) => location.startsWith(path));
  return (
    <SocketContext value={socket}>
      <div className="shell">
        <nav className="rail" aria-label="Main">
          <img className="rail-logo" src={logo} alt="Pagehand" width={30} height={30} />
          {sections.map(({ path, label, icon: Icon }) => (
            <Link
              key={path}
              href={path}
              className="rail-link"
              aria-current={path === section?.path ? "page" : undefined}
            >
              <Icon />
              {label}
              {path === "/inbox" && waiting > 0 && (
                <span className="count">
                  {waiting > 99 ? "99+" : waiting}
                  <span className="visually-hidden"> waiting</span>
                </span>
              )}
            </Link>
          ))}
          <Palette />
          <p className="rail-connection" title="Connection to the server">
            <span className="dot" data-tone={state === "live" ? "success" : "warning"} />
            {CONNECTION_LABELS[state]}
          </p>
          <AccountMenu />
        </nav>
        <main className="shell-main">
          <div role="status">
            {state === "reconnecting" && (
              <p className="shell-banner">
                <WifiOff /> Reconnecting… What you see may be out of date.
              </p>
            )}
            {isAdmin && <Warnings />}
          </div>
          <ErrorBoundary key={section?.path}>{children}</ErrorBoundary>
        </main>
      </div>
    </SocketContext>
  );
}

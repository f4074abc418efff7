import "./shell.css";
import { ChartColumn, Globe, Inbox, ScrollText, Settings, WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { Alerts, useWaiting } from "../alerts/alerts";
import { useCommands } from "../commands/commands";
import { Palette } from "../commands/Palette";
import { Upgraded } from "../install/Upgraded";
import { SocketContext, useConnection } from "../live/live";
import type { ConnectionState } from "../live/socket";
import { Sending } from "../sending/Sending";
import { useIsAdmin } from "../session/session";
import { useSettingsPages } from "../settings/SettingsPage";
import { useChosenSite } from "../sites/chosen";
import { useSitePages } from "../sites/pages";
import { SitePicker } from "../sites/SitePicker";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import logo from "../ui/logo.svg";
import { AccountMenu } from "./AccountMenu";
import { Warnings } from "./Warnings";

/** The sections that this member has. `holds` says which addresses are in one, and the first that matches counts. */
function useSections() {
  const isAdmin = useIsAdmin();
  const { site, only } = useChosenSite();
  return [
    { label: "Inbox", icon: Inbox, href: "/inbox", holds: /^\/inbox/ },
    ...(isAdmin && site
      ? [{ label: "Reports", icon: ChartColumn, href: `/sites/${site.key}/reports`, holds: /^\/sites\/.+\/reports/ }]
      : []),
    { label: "Site", icon: Globe, href: "/sites", holds: /^\/(sites|runs)/ },
    { label: "Audit", icon: ScrollText, href: only ? `/audit?site=${only}` : "/audit", holds: /^\/audit/ },
    { label: "Settings", icon: Settings, href: "/settings", holds: /^\/settings/ },
  ];
}

const CONNECTION_LABELS: Record<ConnectionState, string> = {
  connecting: "Connecting",
  live: "Live",
  reconnecting: "Offline",
};

export function Shell({ children }: { children: ReactNode }) {
  const { socket, state } = useConnection();
  const isAdmin = useIsAdmin();
  const { site } = useChosenSite();
  const sections = useSections();
  const [location, navigate] = useLocation();
  const waiting = useWaiting();
  const sitePages = useSitePages();
  const places = [
    ...sections,
    ...(site ? sitePages.map((page) => ({ ...page, detail: site.name, href: `/sites/${site.key}/${page.path}` })) : []),
    ...useSettingsPages().map((page) => ({ ...page, detail: "Settings", href: `/settings/${page.path}` })),
  ];
  useCommands(places.map((place) => ({ ...place, group: "Go to", run: () => navigate(place.href) })));
  const section = sections.find(({ holds }) => holds.test(location));
  return (
    <SocketContext value={socket}>
      <Alerts />
      <div className="shell">
        <nav className="rail" aria-label="Main">
          <img className="rail-logo" src={logo} alt="Pagehand" width={30} height={30} />
          <SitePicker />
          {sections.map(({ href, label, icon: Icon }) => (
            <Link
              key={label}
              href={href}
              className="rail-link"
              aria-current={label === section?.label ? "page" : undefined}
            >
              <Icon />
              {label}
              {href === "/inbox" && waiting > 0 && (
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
            <Upgraded />
            {isAdmin && <Warnings />}
          </div>
          <Sending />
          <ErrorBoundary key={section?.label}>{children}</ErrorBoundary>
        </main>
      </div>
    </SocketContext>
  );
}

import "./settings.css";
import { Globe, History, KeyRound, UserRound, UsersRound } from "lucide-react";
import { Link, Redirect, Route, Switch, useLocation } from "wouter";
import { useIsAdmin } from "../session/session";
import { AccountPage } from "./AccountPage";
import { AdminLogPage } from "./AdminLogPage";
import { MembersPage } from "./MembersPage";
import { SitePage } from "./SitePage";
import { SitesPage } from "./SitesPage";
import { TokensPage } from "./TokensPage";

const PAGES = [
  { path: "/settings/sites", label: "Sites", icon: Globe, component: SitesPage },
  { path: "/settings/members", label: "Members", icon: UsersRound, component: MembersPage },
  { path: "/settings/tokens", label: "Tokens", icon: KeyRound, component: TokensPage },
  { path: "/settings/admin-log", label: "Admin log", icon: History, component: AdminLogPage, forAdmins: true },
  { path: "/settings/account", label: "Account", icon: UserRound, component: AccountPage },
];

export function SettingsPage() {
  const [location] = useLocation();
  const isAdmin = useIsAdmin();
  const pages = PAGES.filter(({ forAdmins }) => isAdmin || !forAdmins);
  return (
    <div className="settings">
      <nav className="settings-nav" aria-label="Settings">
        <p className="wide-only">Settings</p>
        {pages.map(({ path, label, icon: Icon }) => (
          <Link key={path} href={path} aria-current={location.startsWith(path) ? "page" : undefined}>
            <Icon className="wide-only" /> {label}
          </Link>
        ))}
      </nav>
      <div className="page" key={location.split("/", 4).join("/")}>
        <div className="settings-content">
          <Switch>
            {pages.map(({ path, component }) => (
              <Route key={path} path={path} component={component} />
            ))}
            <Route path="/settings/sites/:key/:tab?">{({ key, tab }) => <SitePage siteKey={key} tab={tab} />}</Route>
            <Redirect to="/settings/sites" replace />
          </Switch>
        </div>
      </div>
    </div>
  );
}

import "./settings.css";
import { Bell, Cpu, Globe, History, KeyRound, LockKeyhole, LogIn, Mail, UserRound, UsersRound } from "lucide-react";
import type { ComponentType } from "react";
import { Redirect } from "wouter";
import { AlertsPage } from "../alerts/AlertsPage";
import { MailPage } from "../mail/MailPage";
import { ModelsPage } from "../models/ModelsPage";
import { useIsAdmin } from "../session/session";
import { Column } from "../ui/Column";
import { type NavPage, SideNav } from "../ui/SideNav";
import { AccountPage } from "./AccountPage";
import { AdminLogPage } from "./AdminLogPage";
import { MembersPage } from "./MembersPage";
import { SecretsPage } from "./SecretsPage";
import { SignInSettings } from "./SignInSettings";
import { SitesPage } from "./SitesPage";
import { TokensPage } from "./TokensPage";

interface Page extends NavPage {
  component: ComponentType;
  forAdmins?: boolean;
}

const GROUPS: Record<string, Page[]> = {
  Team: [
    { path: "sites", label: "Sites", icon: Globe, component: SitesPage },
    { path: "members", label: "Members", icon: UsersRound, keywords: "invite team agents", component: MembersPage },
    {
      path: "sign-in",
      label: "Sign-in",
      icon: LogIn,
      keywords: "security require second factor 2fa single sign-on sso openid",
      component: SignInSettings,
      forAdmins: true,
    },
    {
      path: "admin-log",
      label: "Admin log",
      icon: History,
      keywords: "jobs",
      component: AdminLogPage,
      forAdmins: true,
    },
  ],
  Connections: [
    { path: "models", label: "Models", icon: Cpu, keywords: "ai llm api key", component: ModelsPage, forAdmins: true },
    { path: "mail", label: "E-mail", icon: Mail, keywords: "email smtp server", component: MailPage, forAdmins: true },
    { path: "secrets", label: "Secrets", icon: LockKeyhole, component: SecretsPage, forAdmins: true },
  ],
  You: [
    {
      path: "account",
      label: "Account",
      icon: UserRound,
      keywords: "password second factor 2fa sessions shortcuts",
      component: AccountPage,
    },
    {
      path: "alerts",
      label: "Alerts",
      icon: Bell,
      keywords: "notifications push sound phone install app",
      component: AlertsPage,
    },
    { path: "tokens", label: "Tokens", icon: KeyRound, keywords: "api mcp", component: TokensPage },
  ],
};

const PAGES = Object.entries(GROUPS).flatMap(([group, pages]) => pages.map((page) => ({ ...page, group })));

export function useSettingsPages() {
  const isAdmin = useIsAdmin();
  return PAGES.filter(({ forAdmins }) => isAdmin || !forAdmins);
}

/** What holds for the whole team, whichever the site. */
export function SettingsPage({ path }: { path?: string }) {
  const pages = useSettingsPages();
  const current = path ? pages.find((page) => page.path === path) : pages[0];
  if (!current) return <Redirect to="/settings" replace />;
  return (
    <SideNav label="Settings" title="Settings" base="/settings" pages={pages} current={current} isIndex={!path}>
      <Column key={current.path}>
        <current.component />
      </Column>
    </SideNav>
  );
}

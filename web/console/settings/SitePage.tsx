import { useQuery } from "@tanstack/react-query";
import { Globe } from "lucide-react";
import type { ComponentType } from "react";
import { Link, Redirect } from "wouter";
import { sitesQuery } from "../api/accounts";
import type { Site } from "../api/types";
import { useIsAdmin } from "../session/session";
import { PageHeader } from "../ui/PageHeader";
import { Empty, Loaded } from "../ui/states";
import { SiteGeneral } from "./SiteGeneral";
import { SiteHours } from "./SiteHours";
import { SiteIdentity } from "./SiteIdentity";
import { SiteInstall } from "./SiteInstall";
import { SiteKnowledge } from "./SiteKnowledge";
import { SiteMail } from "./SiteMail";
import { SitePrivacy } from "./SitePrivacy";
import { SiteReplies } from "./SiteReplies";
import { SiteVisitors } from "./SiteVisitors";
import { SiteWording } from "./SiteWording";
import { SiteWebhooks } from "./webhooks/SiteWebhooks";

interface Tab {
  /** It follows `/settings/sites/{key}/`. */
  path: string;
  label: string;
  component: ComponentType<{ site: Site }>;
  /** Otherwise only admins have it. */
  forMembers?: boolean;
}

const TABS: Tab[] = [
  { path: "install", label: "Install", component: SiteInstall, forMembers: true },
  { path: "general", label: "General", component: SiteGeneral },
  { path: "hours", label: "Hours", component: SiteHours },
  { path: "replies", label: "Replies", component: SiteReplies, forMembers: true },
  { path: "knowledge", label: "Knowledge", component: SiteKnowledge },
  { path: "wording", label: "Wording", component: SiteWording },
  { path: "mail", label: "Mail", component: SiteMail },
  { path: "visitors", label: "Visitors", component: SiteVisitors, forMembers: true },
  { path: "privacy", label: "Privacy", component: SitePrivacy },
  { path: "identity", label: "Identity", component: SiteIdentity },
  { path: "webhooks", label: "Webhooks", component: SiteWebhooks },
];

export function SitePage({ siteKey, tab = "install" }: { siteKey: string; tab?: string }) {
  return (
    <Loaded query={useQuery(sitesQuery)}>
      {(sites) => {
        const site = sites.find(({ key }) => key === siteKey);
        if (site) return <SiteTabs key={site.key} site={site} selected={tab} />;
        return (
          <Empty icon={Globe} title="You have no site with this key">
            <Link href="/settings/sites">See your sites</Link>
          </Empty>
        );
      }}
    </Loaded>
  );
}

function SiteTabs({ site, selected }: { site: Site; selected: string }) {
  const isAdmin = useIsAdmin();
  const base = `/settings/sites/${site.key}`;
  const tabs = TABS.filter(({ forMembers }) => isAdmin || forMembers);
  const current = tabs.find(({ path }) => path === selected);
  if (!current) return <Redirect to={base} replace />;
  return (
    <>
      <PageHeader title={site.name} lead={site.origins.join(", ")} />
      <nav className="tabs" aria-label="Site settings">
        {tabs.map(({ path, label }) => (
          <Link
            key={path}
            ref={path === selected ? reveal : undefined}
            href={`${base}/${path}`}
            aria-current={path === selected ? "page" : undefined}
          >
            {label}
          </Link>
        ))}
      </nav>
      <current.component site={site} />
    </>
  );
}

/** On a phone the tabs scroll sideways. */
function reveal(tab: HTMLElement | null) {
  tab?.scrollIntoView({ block: "nearest", inline: "center" });
}

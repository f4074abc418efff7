import { useQuery } from "@tanstack/react-query";
import { Globe, Lock } from "lucide-react";
import { lazy, Suspense, useEffect, useEffectEvent } from "react";
import { Link, Redirect } from "wouter";
import { sitesQuery } from "../api/accounts";
import type { Site } from "../api/types";
import { useShowsChecklist } from "../checklist/queries";
import { useIsAdmin } from "../session/session";
import { Column } from "../ui/Column";
import { ErrorBoundary } from "../ui/ErrorBoundary";
import { PageHeader } from "../ui/PageHeader";
import { SideNav } from "../ui/SideNav";
import { Empty, Loaded, Loading } from "../ui/states";
import { useChosenSite } from "./chosen";
import { type CardsPage, isSitePage, useSitePages } from "./pages";

const ReportsPage = lazy(() => import("../reports/ReportsPage"));

/** All that is about one site. With no key in the address, that is the chosen one. */
export function SiteSection({ siteKey, path }: { siteKey?: string; path?: string }) {
  const chosen = useChosenSite().site;
  return (
    <Loaded query={useQuery(sitesQuery)}>
      {(sites) => {
        if (!siteKey) return <Redirect to={chosen ? `/sites/${chosen.key}` : "/settings/sites"} replace />;
        const site = sites.find(({ key }) => key === siteKey);
        if (site) return <Pages key={site.key} site={site} path={path} />;
        return (
          <>
            <h1 className="visually-hidden">No site</h1>
            <Empty icon={Globe} title="You have no site with this key">
              <Link href="/settings/sites">See your sites</Link>
            </Empty>
          </>
        );
      }}
    </Loaded>
  );
}

function Pages({ site, path }: { site: Site; path?: string }) {
  const { only, choose } = useChosenSite();
  const remember = useEffectEvent(() => only || choose({ key: site.key, narrows: false }));
  useEffect(() => void remember(), []);
  const showsChecklist = useShowsChecklist(site.key);
  const pages = useSitePages().filter((page) => page.path !== "checklist" || showsChecklist || path === "checklist");
  const isAdmin = useIsAdmin();
  // Reports are a section of the console, though their address is under the site's.
  if (path === "reports") return isAdmin ? <ReportsPage site={site} /> : <ForAdmins />;
  if (showsChecklist === undefined) return <Loading />;
  const base = `/sites/${site.key}`;
  const current = path ? pages.find((page) => page.path === path) : pages[0];
  if (!current && !isSitePage(path)) return <Redirect to={base} replace />;
  if (!current) return <ForAdmins />;
  return (
    <SideNav label="Site" title={site.name} base={base} pages={pages} current={current} isIndex={!path}>
      <ErrorBoundary key={current.path}>
        <Suspense fallback={<Loading />}>
          {"screen" in current ? <current.screen site={site} /> : <Cards site={site} {...current} />}
        </Suspense>
      </ErrorBoundary>
    </SideNav>
  );
}

function Cards({ site, label, lead, cards, adminCards = [] }: CardsPage & { site: Site; label: string }) {
  const shown = useIsAdmin() ? [...cards, ...adminCards] : cards;
  return (
    <Column>
      <PageHeader title={label} lead={lead} />
      {[...shown.entries()].map(([place, Card]) => (
        <Card key={place} site={site} />
      ))}
    </Column>
  );
}

function ForAdmins() {
  return (
    <>
      <h1 className="visually-hidden">Not allowed</h1>
      <Empty icon={Lock} title="This page is for admins">
        Ask one of them, whom you find under Settings, Members.
      </Empty>
    </>
  );
}

import "./parts.css";
import { useQuery } from "@tanstack/react-query";
import { Globe, Lock } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { sitesQuery } from "../api/accounts";
import type { Site } from "../api/types";
import { useIsAdmin } from "../session/session";
import { Empty, Loaded } from "../ui/states";
import { useStored } from "../ui/stored";

interface SiteScopeProps {
  /** The section's path, which the site's key follows. */
  base: string;
  siteKey: string | undefined;
  children: (site: Site, picker: ReactNode) => ReactNode;
}

/** An admin's section that is about one site. With no key in the address, it is the site last looked at. */
export function SiteScope({ base, siteKey, children }: SiteScopeProps) {
  const [, navigate] = useLocation();
  const query = useQuery(sitesQuery);
  const [last, setLast] = useStored("site", "");
  const remember = useEffectEvent((key: string) => setLast(() => key));
  useEffect(() => {
    if (siteKey) remember(siteKey);
  }, [siteKey]);

  if (!useIsAdmin()) {
    return (
      <>
        <h1 className="visually-hidden">Not allowed</h1>
        <Empty icon={Lock} title="This page is for admins" />
      </>
    );
  }
  return (
    <Loaded query={query}>
      {(sites) => {
        const usual = sites.find(({ key }) => key === last) ?? sites[0];
        if (!siteKey && usual) return <Redirect to={`${base}/${usual.key}`} replace />;
        const site = sites.find(({ key }) => key === siteKey);
        if (!site) {
          return (
            <>
              <h1 className="visually-hidden">No site</h1>
              <Empty icon={Globe} title={siteKey ? "There is no site with this key" : "Add a site first"}>
                <Link href="/settings/sites">See your sites</Link>
              </Empty>
            </>
          );
        }
        const picker = sites.length > 1 && (
          <select
            className="input site-picker"
            aria-label="Site"
            value={site.key}
            onChange={(event) => navigate(`${base}/${event.target.value}`)}
          >
            {sites.map(({ key, name }) => (
              <option key={key} value={key}>
                {name}
              </option>
            ))}
          </select>
        );
        return children(site, picker);
      }}
    </Loaded>
  );
}

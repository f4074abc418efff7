import { queryOptions, useQuery } from "@tanstack/react-query";
import { sitesQuery } from "../api/accounts";
import { api, body } from "../api/client";
import { useSession } from "../session/session";

export const viewHostsQuery = (key: string) =>
  queryOptions({
    queryKey: ["view-hosts", key],
    queryFn: () => body(api.GET("/sites/{key}/live-view", { params: { path: { key } } })),
  });

/** A visitor can claim any origin that a `*` allows, so such an origin names no host. */
export const isExact = (origin: string) => /^https?:\/\/[a-z0-9.-]+(:\d+)?$/.test(origin);

/** Without the scheme, since a policy that allows `http://a.example` also allows `https://a.example`. */
function placeOf(url: string): string {
  const { hostname, port } = new URL(url);
  return `${hostname.replace(/\.$/, "")}:${port === "80" || port === "443" ? "" : port}`;
}

/** What a copy of the site's pages may load from. The console's own address is never among them. */
export function useHosts(site: string) {
  const own = [location.origin, useSession().public_url].map(placeOf);
  const [sites, listed] = [useQuery(sitesQuery), useQuery(viewHostsQuery(site))];
  const origins = sites.data?.find(({ key }) => key === site)?.origins;
  const named = origins && listed.data && [...origins, ...listed.data.hosts];
  return {
    data: named?.filter((host) => isExact(host) && !own.includes(placeOf(host))),
    error: sites.error ?? listed.error,
    refetch: () => Promise.all([sites.refetch(), listed.refetch()]),
  };
}

import { useQuery } from "@tanstack/react-query";
import { Check, ChevronsUpDown, Globe, Layers } from "lucide-react";
import { useState } from "react";
import { useLocation, useRoute } from "wouter";
import { sitesQuery } from "../api/accounts";
import { useFilters } from "../audit/filters";
import { useCommands } from "../commands/commands";
import { Avatar } from "../ui/Avatar";
import { type Choice, Picker } from "../ui/Picker";
import { useChosenSite } from "./chosen";

const ALL = "All sites";

/** Which site the screen is about, and how to make it another. An address that names a site outranks the stored choice. */
function useScope(): { key?: string; needsOne?: boolean; pick(key?: string): void } {
  const { only, choose } = useChosenSite();
  const [location, navigate] = useLocation();
  const [, page] = useRoute("/sites/:key/:path?");
  const [filters, setFilters] = useFilters();
  const narrow = (key?: string) => choose(key ? { key, narrows: true } : { narrows: false });
  if (page) {
    const pick = (key?: string) => {
      choose({ key });
      navigate(["/sites", key, page.path].filter(Boolean).join("/"));
    };
    return { key: page.key, needsOne: true, pick };
  }
  if (location !== "/audit") return { key: only, pick: narrow };
  return {
    key: filters.site,
    pick(site) {
      narrow(site);
      setFilters({ ...filters, site });
    },
  };
}

/** The console's one site picker. A member with one site has none. */
export function SitePicker() {
  const sites = useQuery(sitesQuery).data ?? [];
  const { key, needsOne, pick } = useScope();
  const [open, setOpen] = useState(false);
  const isNeeded = sites.length > 1;
  useCommands([isNeeded && { group: "Go to", label: "Another site", icon: ChevronsUpDown, run: () => setOpen(true) }]);
  if (!isNeeded) return null;

  const name = key ? (sites.find((site) => site.key === key)?.name ?? "Unknown") : ALL;
  const all = needsOne ? [] : [{ key: undefined, name: ALL, origins: [] }];
  const choices = [...all, ...sites].map(
    (site): Choice => ({
      id: site.key,
      group: "Sites",
      label: site.name,
      detail: site.origins.join(", "),
      icon: site.key === key ? Check : site.key ? Globe : Layers,
      run: () => pick(site.key),
    }),
  );
  return (
    <>
      <button
        type="button"
        className="rail-site"
        title={name}
        aria-label={`Site: ${name}`}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        <Avatar name={name} icon={key ? undefined : Layers} />
        <span className="truncate">{name}</span>
      </button>
      {open && <Picker label="Sites" placeholder="Find a site…" choices={choices} onClose={() => setOpen(false)} />}
    </>
  );
}

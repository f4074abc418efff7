import { Link } from "wouter";
import type { Site } from "../api/types";
import { useShowsChecklist } from "./queries";

/** For an empty inbox, which on a new site stays empty until the snippet is in place. */
export function SetUpLink({ site }: { site: Site }) {
  return (
    useShowsChecklist(site.key) && <Link href={`/sites/${site.key}/checklist`}>Finish setting up {site.name}</Link>
  );
}

import { useQuery } from "@tanstack/react-query";
import { sitesQuery } from "../api/accounts";
import type { Call } from "../api/types";

/** Real arguments are an object, so none can pass for this. */
export function isErased(call: Call): boolean {
  return call.arguments === "[erased]";
}

export function SiteName({ call }: { call: Call }) {
  return useQuery(sitesQuery).data?.find(({ key }) => key === call.site)?.name ?? call.site;
}

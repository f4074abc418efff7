import { useQuery } from "@tanstack/react-query";
import { sitesQuery } from "../api/accounts";
import { useStored } from "../ui/stored";

interface Choice {
  /** The site that was last picked, or whose pages were last open. */
  key?: string;
  /** Whether the inbox shows that site alone. Opening a site's pages never sets this, or it would hide waiting chats. */
  narrows?: boolean;
}

/** The site that the member is working on. It is kept in the browser. */
export function useChosenSite() {
  const [choice, update] = useStored<Choice>("chosen-site", {});
  const sites = useQuery(sitesQuery).data;
  const chosen = sites?.find(({ key }) => key === choice.key);
  // A site that was taken away would hide every conversation, with no picker left to say so.
  const canNarrow = !sites || (chosen && sites.length > 1);
  return {
    site: chosen ?? sites?.[0],
    /** The key of the one site that lists show, unless they show all. */
    only: choice.narrows && canNarrow ? choice.key : undefined,
    choose: (change: Choice) => update((choice) => ({ ...choice, ...change })),
  };
}

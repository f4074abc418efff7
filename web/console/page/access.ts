import type { Conversation, Manifest, Page } from "../api/types";

/** What a member can do on the page that the visitor is looking at. */
export interface Access {
  page: Page | undefined;
  /** The ready-made functions that they may call. A site's own function of such a name takes other arguments. */
  offered: Set<string>;
  /** `elsewhere` is another tab, or a page that has just gone. A read would then ask the visitor again. */
  grant: "here" | "elsewhere" | undefined;
}

/** The grant that a member holds in the console. */
export const grantOf = ({ grants }: Conversation, member: string) =>
  grants.find((grant) => grant.member === member && grant.token === null);

export function accessOf(conversation: Conversation, member: string, pages: Page[], functions: Manifest[]): Access {
  const page = pages.find(({ active }) => active);
  const grant = grantOf(conversation, member);
  const usable = functions.filter(({ ready_made, callers }) => ready_made && callers.includes("member"));
  return {
    page,
    offered: new Set(usable.map(({ name }) => name)),
    grant: grant && (grant.page === page?.id ? "here" : "elsewhere"),
  };
}

export const readsWithoutAsking = ({ grant, offered }: Access) => grant === "here" && offered.has("read_page");

/** Why the function that shows their page cannot be called now. */
export function obstacleTo({ status, online }: Conversation, { offered }: Access, name: string): string | undefined {
  if (status === "resolved") return "This conversation is resolved.";
  if (!online) return "The visitor is offline.";
  return offered.has(name) ? undefined : "The page that the visitor is on now does not offer this.";
}

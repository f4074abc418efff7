import type { Conversation, Manifest, Page } from "../api/types";

/** What a member can do on the page that the visitor is looking at. */
export interface Access {
  page: Page | undefined;
  /** The ready-made functions that they may call. A site's own function of such a name takes other arguments. */
  offered: Set<string>;
  /** `elsewhere` is another tab, or a page that has just gone. A read would then ask the visitor again. */
  grant: "here" | "elsewhere" | undefined;
}

export function accessOf(conversation: Conversation, member: string, pages: Page[], functions: Manifest[]): Access {
  const page = pages.find(({ active }) => active);
  const grant = conversation.grants.find((grant) => grant.member === member && grant.token === null);
  const usable = functions.filter(({ ready_made, callers }) => ready_made && callers.includes("member"));
  return {
    page,
    offered: new Set(usable.map(({ name }) => name)),
    grant: grant && (grant.page === page?.id ? "here" : "elsewhere"),
  };
}

export const readsWithoutAsking = ({ grant, offered }: Access) => grant === "here" && offered.has("read_page");

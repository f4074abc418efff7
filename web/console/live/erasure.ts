// Drops what this browser has stored about whatever is gone. A stored key holds the ids of what it is about, as in
// `drafts.MEMBER.CONVERSATION`. The first member that it names is its owner.

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, body, MOST_ITEMS } from "../api/client";
import type { ToConsole } from "../api/types";
import { forgetAbout, storedKeys, updateStored } from "../ui/stored";
import { kindOf } from "./ids";

/** Another tab may have dropped their keys already. */
let lastMember: string | undefined;

function storedIds(): string[] {
  return [...new Set(storedKeys().flatMap((key) => key.split(".").filter(kindOf)))];
}

function owners(): string[] {
  return storedKeys().flatMap((key) => key.split(".").find((part) => kindOf(part) === "mem") ?? []);
}

export function forgetErased(frame: ToConsole) {
  if (frame.type === "erased") forgetAbout(frame.id, { forGood: true });
}

/** Asks the server, since this browser may have been closed or offline when it was told. */
async function forgetGone(ids: string[]): Promise<string[]> {
  const gone: string[] = [];
  for (let start = 0; start < ids.length; start += MOST_ITEMS) {
    gone.push(...(await body(api.POST("/gone", { body: { ids: ids.slice(start, start + MOST_ITEMS) } }))).ids);
  }
  // A site that was taken from a member can be given back, but a removal is final.
  for (const id of gone) forgetAbout(id, { forGood: kindOf(id) === "mem" });
  return gone;
}

/** While a member is signed in. As a query, the check is repeated after every resync, and until it succeeds. */
export function useForgetting(member: string) {
  useEffect(() => {
    lastMember = member;
    updateStored(`member.${member}`, false, () => true);
    for (const owner of owners()) if (owner !== member) forgetAbout(owner);
  }, [member]);
  useQuery({
    queryKey: ["gone"],
    queryFn: () => forgetGone(storedIds().filter((id) => id !== member)),
    refetchOnWindowFocus: false,
  });
}

/** While nobody is signed in: whether that is because this browser's member was removed. Their things then go. */
export function useWasRemoved(): boolean {
  const members = () => [...new Set(owners().concat(lastMember ?? []))];
  const query = useQuery({ queryKey: ["removed"], queryFn: () => forgetGone(members()), staleTime: "static" });
  return (query.data?.length ?? 0) > 0;
}

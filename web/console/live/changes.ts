// Which queries a frame makes stale. Each query says what it is about, so there is no list of them here:
//
// - Every query is read again after a resync, an erasure, or a change of settings.
// - One whose key holds an id, or whose data names its `conversation`, is read again when that thing changes.
// - One that lists things names their kinds in `meta.follows`. An id in its key narrows that to one site, say.

import type { Query } from "@tanstack/react-query";
import { cache, readAgain } from "../api/cache";
import type { Pace } from "../api/pacing";
import type { ToConsole } from "../api/types";
import { doubtThreads } from "../inbox/queries";
import { isObject } from "../ui/json";
import { kindOf } from "./ids";

type Subject = Extract<ToConsole, { type: "updated" }>["subject"] | "conversations" | "presence";

declare module "@tanstack/react-query" {
  interface Register {
    queryMeta: {
      follows?: Subject[];
      /** It keeps up with steady changes. Other lists are then read only every few seconds. */
      urgent?: boolean;
    };
  }
}

export function readWhatChanged(frame: ToConsole) {
  switch (frame.type) {
    case "resync":
      doubtThreads();
      return readEverything("now");
    case "erased":
      cache.resetQueries({ predicate: (query) => idsOf(query).includes(frame.id) });
      return readEverything("soon");
    case "changed":
      return readAbout("conversations", frame.conversation);
    case "presence":
      return readAbout("presence", frame.conversation);
    case "updated":
      if (frame.subject !== "settings") return readAbout(frame.subject, frame.id, frame.site);
      for (const query of cache.getQueryCache().getAll()) readAgain(query, "soon");
  }
}

/** What no screen shows is dropped, or an erased visitor would be seen again for a moment on the way back to it. */
function readEverything(pace: Pace) {
  cache.removeQueries({ fetchStatus: "idle", predicate: (query) => query.getObserversCount() === 0 });
  for (const query of cache.getQueryCache().getAll()) readAgain(query, pace);
}

function readAbout(subject: Subject, id: string | null, site: string | null = null) {
  for (const query of cache.getQueryCache().getAll()) {
    const ids = idsOf(query);
    const isAboutAnother = (named: string | null) =>
      named !== null && ids.some((own) => kindOf(own) === kindOf(named) && own !== named);
    if (!query.meta?.follows?.includes(subject)) {
      if (id !== null && ids.includes(id)) readAgain(query, "now");
    } else if (!isAboutAnother(id) && !isAboutAnother(site)) {
      readAgain(query, query.meta.urgent ? "now" : "calm");
    }
  }
}

function idsOf({ queryKey, state: { data } }: Query): string[] {
  const parts = [...queryKey, isObject(data) && data.conversation];
  return parts.filter((part): part is string => typeof part === "string" && kindOf(part) !== undefined);
}

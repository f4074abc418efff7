// The visitor's side of a live view. rrweb says what has changed, and `copy.ts` decides what of that may leave.

import { fetchRegions } from "../functions/page/regions";
import type { StartRecorder } from "./contract";
import { idInRef } from "./news";
import { Recording } from "./recording";
import { View } from "./view";

/** A change of the site's private regions holds in a view that is open after this long. */
const REGIONS_EVERY_MS = 30_000;

export const start: StartRecorder = (server, regionsUrl) => {
  const views = new Set<View>();
  const recording = new Recording(views);

  return {
    open(ticket, closed) {
      const ending = new AbortController();
      const { signal } = ending;
      const giveUp = () => {
        if (signal.aborted) return;
        ending.abort();
        closed();
      };
      const learnRegions = () => fetchRegions(regionsUrl, signal);

      function begin() {
        signal.throwIfAborted();
        const view = new View(server, ticket, recording, giveUp);
        const timer = setInterval(() => learnRegions().catch(giveUp), REGIONS_EVERY_MS);
        views.add(view);
        signal.addEventListener("abort", () => {
          clearInterval(timer);
          views.delete(view);
          view.close();
          recording.review();
        });
      }
      learnRegions().then(begin).catch(giveUp);
      return () => ending.abort();
    },
    elementOf(ref) {
      const id = idInRef(ref);
      return [...views].map((view) => view.copy?.elementOf(id)).find(Boolean);
    },
    isTooNew: (text) => [...views].some((view) => view.isTooNew(text)),
  };
};

import { announceLeaving } from "../widget/leaving";
import { inTurn } from "./act/perform";
import { asksToGo } from "./act/question";
import type { Context, Plan } from "./ready-made";

/** A `blob:` URL has its maker's origin, so the protocol is compared too. */
export const isOnThisSite = (url: { protocol: string; host: string }) =>
  url.protocol === location.protocol && url.host === location.host;

/** Whether the browser set off. One without the Navigation API does not say, and is taken to have. */
function navigate(url: URL) {
  const { navigation } = window as { navigation?: EventTarget };
  let signal: AbortSignal | undefined;
  const note = (event: Event) => {
    signal = (event as Event & { signal: AbortSignal }).signal;
  };
  navigation?.addEventListener("navigate", note);
  announceLeaving(url.href);
  location.assign(url);
  navigation?.removeEventListener("navigate", note);
  return !signal?.aborted;
}

export function plan({ path }: { path: string }, context: Context): Plan {
  const url = new URL(path, location.href);
  if (!isOnThisSite(url) || url.username || url.password) {
    throw new Error(`Only pages of ${location.origin} can be opened.`);
  }
  return {
    question: asksToGo(context, url) ? { kind: "go_to", name: url.pathname + url.search + url.hash } : undefined,
    run: () =>
      inTurn(context.signal, async () => {
        if (!navigate(url)) throw new Error("The page, or the visitor when it asked them, stayed here.");
        return { opened: url.pathname };
      }),
  };
}

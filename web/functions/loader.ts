// Stands in for page-help.js, and fetches it when a call or a grant needs it.

import { backOffMs } from "../widget/connection";
import type { ChatLink } from "../widget/contract";
import type { ToPage } from "../widget/protocol";
import { load } from "../widget/storage";
import { grantsKeyOf, type PageHelp, type Start } from "./contract";

export function standIn(site: string, warn: (message: string) => void): PageHelp {
  const server = new URL(/* @vite-ignore */ ".", import.meta.url);
  let help: PageHelp | undefined;
  let attempt: Promise<PageHelp> | undefined;
  let failures = 0;
  let link: ChatLink | undefined;
  /** Heard while the script or the chat is on its way. */
  const frames: ToPage[] = [];

  function passOn() {
    if (!help || !link) return;
    help.see(...link);
    for (const frame of frames.splice(0)) help.hear(frame);
  }

  async function tryOnce() {
    // The build fills in the fingerprint. A browser remembers a failed import by its address.
    const url = `${server}page-help.js?v=SECOND_FINGERPRINT${failures ? `&try=${failures}` : ""}`;
    try {
      const { start }: { start: Start } = await import(/* @vite-ignore */ url);
      help = start(server, site);
    } catch {
      attempt = undefined;
      setTimeout(lookForGrant, backOffMs(failures++));
      for (const frame of frames.splice(0)) {
        if (frame.type !== "inquiry") continue;
        const call = frame.call.id;
        link?.[0]({ type: "answer", call, round: frame.inquiry.round, answer: { kind: "unavailable" } }, call);
      }
      warn(`Cannot load ${server}page-help.js. If this page has a Content-Security-Policy, allow it in script-src.`);
      throw new Error("The page could not load page-help.js, so nothing was done.");
    }
    passOn();
    return help;
  }

  const fetchHelp = () => (attempt ??= tryOnce());
  const prefetch = () => fetchHelp().catch(() => {});
  const lookForGrant = () => load("sessionStorage", grantsKeyOf(site)) && prefetch();
  lookForGrant();
  // A page in the back/forward cache may be older than the grant.
  addEventListener("pageshow", lookForGrant);

  return {
    see(...latest) {
      link = latest;
      passOn();
    },
    hear(frame) {
      if (help && link) return help.hear(frame);
      if (frame.type === "inquiry") prefetch();
      if (frame.type === "inquiry" || (frame.type === "settled" && frames[0])) frames.push(frame);
    },
    run: async (...call) => (await fetchHelp()).run(...call),
  };
}

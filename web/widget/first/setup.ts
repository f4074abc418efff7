// The site's look, limits and words, which the server sends so that the script holds no language.

import { backOffMs } from "../connection";
import type { Setup } from "../protocol";
import { warn } from "./warn";

/** What to add to the server's own words. */
const REFUSALS: Record<string, string> = {
  unknown_site: " Copy the snippet from the console.",
  origin_not_allowed: "",
};

/** Keeps trying through outages. Gives nothing, after a warning, when the server refuses this site or origin. */
export async function fetchSetup(server: URL, site: string, locale?: string): Promise<Setup | undefined> {
  const languages = [locale, document.documentElement.lang, ...navigator.languages].join();
  const url = `${server}widget/sites/${encodeURIComponent(site)}?${new URLSearchParams({ languages })}`;
  for (let failures = 0; ; failures++) {
    try {
      const response = await fetch(url, { credentials: "omit", signal: AbortSignal.timeout(20_000) });
      const body = await response.json();
      if (response.ok) return body;
      if (body.code in REFUSALS) {
        warn(`The chat is off. ${body.detail}${REFUSALS[body.code]}`);
        return undefined;
      }
    } catch {
      warn(`Cannot reach ${server} yet. If this page has a Content-Security-Policy, allow it in connect-src.`);
    }
    await new Promise((resolve) => setTimeout(resolve, backOffMs(failures)));
  }
}

// The site's look, limits and words, which the server sends so that the script holds no language.

import { backOffMs } from "../connection";
import { warn } from "../events";
import type { Setup } from "../protocol";

/** Keeps trying through outages. Gives nothing, after a warning, when the server refuses this site or origin. */
export async function fetchSetup(server: URL, site: string, locale?: string): Promise<Setup | undefined> {
  const url = new URL(`widget/sites/${encodeURIComponent(site)}`, server);
  const languages = [locale, document.documentElement.lang, ...navigator.languages];
  url.searchParams.set("languages", languages.filter(Boolean).join());
  const fixes: Record<string, string> = {
    unknown_site: `there is no site "${site}". Copy the snippet from the site's settings in the console.`,
    origin_not_allowed: `${location.origin} is not allowed. Add it to the site's origins in the console.`,
  };
  for (let failures = 0; ; failures++) {
    try {
      const response = await fetch(url, { credentials: "omit", signal: AbortSignal.timeout(20_000) });
      const body = await response.json();
      if (response.ok) return body;
      if (fixes[body.code]) {
        warn(`The chat is off: ${fixes[body.code]}`);
        return undefined;
      }
    } catch {
      warn(`Cannot reach ${url.origin} yet. If this page has a Content-Security-Policy, allow it in connect-src.`);
    }
    await new Promise((resolve) => setTimeout(resolve, backOffMs(failures)));
  }
}

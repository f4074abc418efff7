import { backOffMs } from "./connection";
import { warn } from "./events";
import type { Appearance } from "./protocol";

/** Keeps trying through outages. Gives nothing, after a warning, when the server refuses this site or origin. */
export async function fetchAppearance(server: URL, site: string): Promise<Appearance | undefined> {
  const url = new URL(`widget/sites/${encodeURIComponent(site)}`, server);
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

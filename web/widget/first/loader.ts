// Fetches the second script.

import { backOffMs } from "../connection";
import type { TakeOver } from "../contract";
import { warn } from "./warn";

const PATIENCE_MS = 10_000;

/** Returns what begins an attempt, unless one is under way. An attempt that outlasts our patience may still succeed. */
export function loader(server: URL, loaded: (takeOver: TakeOver) => void, failed: () => void, mayRetry: () => void) {
  let failures = 0;
  let timer: number;
  let attempt: Promise<void> | undefined;

  async function tryOnce() {
    // The build fills in the fingerprint. A browser remembers a failed import by its address.
    const url = `${server}chat.js?v=SECOND_FINGERPRINT${failures ? `&try=${failures}` : ""}`;
    try {
      await new Promise((resolve, reject) => {
        setTimeout(reject, PATIENCE_MS);
        // Unlike a script element, `import()` inherits this script's CSP nonce and needs no Trusted Types policy.
        import(/* @vite-ignore */ url).then(({ takeOver }) => resolve(loaded(takeOver)), reject);
      });
    } catch {
      warn(`Cannot reach ${server}chat.js yet. If this page has a Content-Security-Policy, allow it in script-src.`);
      attempt = undefined;
      clearTimeout(timer);
      timer = setTimeout(mayRetry, backOffMs(failures++));
      failed();
    }
  }

  return () => (attempt ??= tryOnce());
}

// Fetches extras.js, which has what only some threads need.

import type { Extras } from "../extras/contract";

let attempt: Promise<Extras> | undefined;
let failures = 0;

/** After a failure, the next call tries again. */
export function extras() {
  // Under chat.js's path, which a site's proxy or policy already allows. A browser remembers a failed import by its address.
  const url = `./chat.js?extras=${failures}`;
  attempt ??= import(/* @vite-ignore */ url).catch((error) => {
    attempt = undefined;
    failures++;
    throw error;
  });
  return attempt;
}

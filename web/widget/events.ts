// What the chat tells the site's code: events, and warnings in the browser console. Both go through the first script.

import type { FirstScript } from "./contract";

export let emit: FirstScript["emit"];
export let warn: FirstScript["warn"];

export function tellThrough(events: typeof emit, warnings: typeof warn) {
  emit = events;
  warn = warnings;
}

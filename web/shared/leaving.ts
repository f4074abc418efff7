// A call that takes the visitor to another page must answer first. By `pagehide` the widget has said goodbye, and a
// timer may not get its turn before that.

/** Unlike `beforeunload`, `pageswap` comes only when the page is sure to go. */
const LAST_CHANCE = "onpageswap" in window ? "pageswap" : "beforeunload";

/** Runs `work`, and gives it a promise that is kept if the page is about to go. */
export async function watchingDeparture<T>(work: (departure: Promise<unknown>) => Promise<T>) {
  const watch = new AbortController();
  try {
    return await work(new Promise((resolve) => addEventListener(LAST_CHANCE, resolve, { signal: watch.signal })));
  } finally {
    watch.abort();
  }
}

// Waiting that Stop can end. A tab in the background draws no frames, so nothing waits for one.

const LOOK_EVERY_MS = 25;

/** Lets the page finish with one event before the next. Unlike a timer, this is not slowed in the background. */
export function nextTask() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

export function pause(ms: number, signal: AbortSignal) {
  signal.throwIfAborted();
  return new Promise<void>((resolve, reject) => {
    const stop = () => reject(signal.reason);
    signal.addEventListener("abort", stop, { once: true });
    setTimeout(() => resolve(signal.removeEventListener("abort", stop)), ms);
  });
}

/** The first truthy thing that `look` returns, or what it returned last. */
export async function until<T>(look: () => T, ms: number, signal: AbortSignal) {
  const end = performance.now() + ms;
  for (;;) {
    signal.throwIfAborted();
    const seen = look();
    if (seen || performance.now() >= end) return seen;
    await pause(LOOK_EVERY_MS, signal);
  }
}

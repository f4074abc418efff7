// Whether the console runs as an app, and how it can become one.

import { useSyncExternalStore } from "react";

interface InstallPrompt extends Event {
  prompt(): Promise<unknown>;
}

let offer: InstallPrompt | undefined;
const listeners = new Set<() => void>();

function setOffer(next: InstallPrompt | undefined) {
  offer = next;
  for (const listener of listeners) listener();
}

// Chrome and Edge make the offer once, soon after the page has loaded.
addEventListener("beforeinstallprompt", (event) => setOffer(event as InstallPrompt));
addEventListener("appinstalled", () => setOffer(undefined));

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Opens the browser's own dialog. Undefined where the console is installed, or only the browser's menu can do it. */
export function useInstall(): (() => void) | undefined {
  const prompt = useSyncExternalStore(subscribe, () => offer);
  return (
    prompt &&
    (() => {
      prompt.prompt();
      setOffer(undefined);
    })
  );
}

/** An iPhone or iPad gives notifications only to a site on its Home Screen. Only Apple's browsers have `standalone`. */
export function needsHomeScreen(): boolean {
  return "standalone" in navigator && !navigator.standalone && navigator.maxTouchPoints > 0;
}

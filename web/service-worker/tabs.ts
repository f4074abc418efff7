import type { WorkerMessage } from "../shared/alerts";

declare const self: ServiceWorkerGlobalScope;

/** The server answers every other address with the console. */
const OTHER_PAGES = /^\/(api|assets|mail|widget|mcp|healthz|readyz|metrics)(\/|$)|\.\w+$/;

export function isConsolePage(url: string): boolean {
  return !OTHER_PAGES.test(new URL(url).pathname);
}

/** The one that was last in front comes first. */
export async function consoleTabs(): Promise<WindowClient[]> {
  const tabs = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  return tabs.filter(({ url, frameType }) => frameType !== "nested" && isConsolePage(url));
}

export function tell(tab: WindowClient, message: WorkerMessage) {
  tab.postMessage(message);
}

/** An open console goes there without a reload, so that an upload or a live view in it is not cut short. */
export async function open(path: string) {
  const [tab] = await consoleTabs();
  if (!tab) return self.clients.openWindow(path);
  tell(tab, { type: "open", path });
  // A phone may list a window that it has already thrown away.
  return tab.focus().catch(() => self.clients.openWindow(path));
}

// What the console's tabs and its service worker share. Each of them hears of an alert, and one of them raises it.

import type { components } from "./api.generated";

export type Alert = components["schemas"]["Alert"];

/** What a notification carries. */
export interface Shown {
  alert: Alert;
  /** By this device's clock. */
  shownAt: number;
}

/** From the service worker to a tab. */
export type WorkerMessage = { type: "open"; path: string } | { type: "shown" };

/** Longer than a push service keeps a push. */
const CLAIM_KEPT_MS = 2 * 24 * 3600_000;

/**
 * Whether the caller is the first in this browser to ask for this alert. IndexedDB is the one store that has
 * transactions, is open to a service worker, and works over plain HTTP. Without it, twice is better than never.
 */
export function claim({ id }: Alert): Promise<boolean> {
  return new Promise<boolean>((resolve, reject) => {
    const opening = indexedDB.open("pagehand.console.alerts");
    opening.onerror = reject;
    opening.onupgradeneeded = () => opening.result.createObjectStore("claims").createIndex("at", "at");
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("claims", "readwrite");
      const claims = transaction.objectStore("claims");
      const old = claims.index("at").getAllKeys(IDBKeyRange.upperBound(Date.now() - CLAIM_KEPT_MS));
      old.onsuccess = () => {
        for (const key of old.result) claims.delete(key);
      };
      claims.add({ at: Date.now() }, id);
      transaction.oncomplete = () => resolve(true);
      transaction.onabort = () => resolve(transaction.error?.name !== "ConstraintError");
      opening.result.close();
    };
  }).catch(() => true);
}

/** It replaces a notification with the same tag. Only one that is `news` draws attention in doing so. */
export function show(worker: ServiceWorkerRegistration, alert: Alert, how: { news: boolean; silent: boolean }) {
  const options = {
    body: alert.body,
    tag: alert.tag,
    icon: "/assets/icon-192.png",
    badge: "/assets/icon-badge.png",
    renotify: how.news,
    silent: how.silent,
    // It expires within minutes, so it must not slide away unseen.
    requireInteraction: alert.kind === "approval",
    data: { alert, shownAt: Date.now() } satisfies Shown,
  };
  return worker.showNotification(alert.title, options);
}

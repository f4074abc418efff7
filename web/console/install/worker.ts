// A tab's side of the service worker, which is `web/service-worker`. Browsers allow one only over HTTPS and on localhost.

import { navigate } from "wouter/use-browser-location";
import type { WorkerMessage } from "../../shared/alerts";

let registration: Promise<ServiceWorkerRegistration | undefined> | undefined;

/** Installs the worker, or a newer one, at the first call. Undefined where the browser will not run it. */
export function serviceWorker(): Promise<ServiceWorkerRegistration | undefined> {
  registration ??= register().catch(() => {
    registration = undefined;
    return undefined;
  });
  return registration;
}

async function register() {
  await navigator.serviceWorker.register("/service-worker.js");
  return navigator.serviceWorker.ready;
}

/** The worker that is there already, for a page that has no reason to install one. */
export async function installedWorker(): Promise<ServiceWorkerRegistration | undefined> {
  return navigator.serviceWorker?.getRegistration().catch(() => undefined);
}

/** Returns the function that stops listening. */
export function onWorkerMessage(listener: (message: WorkerMessage) => void): () => void {
  const onMessage = ({ data }: MessageEvent<WorkerMessage>) => listener(data);
  navigator.serviceWorker?.addEventListener("message", onMessage);
  return () => navigator.serviceWorker?.removeEventListener("message", onMessage);
}

/** Also while nobody is signed in: the sign-in page then stands in for what the notification opens. */
export function followNotifications() {
  onWorkerMessage((message) => {
    // A state of its own makes the thread go to the entry again, even if the address is the same.
    if (message.type === "open") navigate(message.path, { state: {} });
  });
}

// The console's service worker. It caches nothing, so it can neither keep an old console alive nor hold a visitor's data.

import type { Shown } from "../shared/alerts";
import { answerNavigation, leaveTheRestAlone } from "./offline";
import { receive } from "./push";
import { renewSubscription } from "./renew";
import { open } from "./tabs";

declare const self: ServiceWorkerGlobalScope;

self.addEventListener("install", (event) => {
  leaveTheRestAlone(event);
  self.skipWaiting();
});

self.addEventListener("fetch", answerNavigation);

self.addEventListener("push", (event) => {
  if (event.data) event.waitUntil(receive(event.data.json()));
});

self.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(renewSubscription()));

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open((event.notification.data as Shown).alert.path));
});

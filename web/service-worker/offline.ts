// An installed console has no address bar and no reload button, so the browser's own error page would be a dead end.

import page from "./offline.html?raw";
import { isConsolePage } from "./tabs";

/** What a proxy answers while the server behind it is down. */
const SERVER_DOWN = [502, 503, 504];

interface InstallEvent extends ExtendableEvent {
  addRoutes?(rules: object[]): Promise<void>;
}

/** Where a browser takes such rules, a request to the API does not wait for this worker to wake. */
export function leaveTheRestAlone(event: InstallEvent) {
  const rules = ["cors", "no-cors", "same-origin"].map((requestMode) => ({
    condition: { requestMode },
    source: "network",
  }));
  // They only save time, so a refusal must not fail the installation.
  event.waitUntil(Promise.allSettled([event.addRoutes?.(rules)]));
}

export function answerNavigation(event: FetchEvent) {
  const { request } = event;
  if (request.destination !== "document" || request.method !== "GET" || !isConsolePage(request.url)) return;
  event.respondWith(
    fetch(request).then((response) => (SERVER_DOWN.includes(response.status) ? offlinePage() : response), offlinePage),
  );
}

function offlinePage(): Response {
  return new Response(page, { status: 503, headers: { "Content-Type": "text/html; charset=utf-8" } });
}

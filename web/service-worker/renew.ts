import type { components } from "../shared/api.generated";
import { deviceOf } from "../shared/push";

declare const self: ServiceWorkerGlobalScope;

/** A browser may replace a subscription while no console is open. A device that was removed meanwhile stays removed. */
export async function renewSubscription() {
  const answer = await fetch("/api/v1/alerts");
  if (!answer.ok) return;
  const { push_key, devices }: components["schemas"]["AlertSettings"] = await answer.json();
  if (!devices.some(({ current }) => current)) return;
  const options = { userVisibleOnly: true, applicationServerKey: push_key };
  await fetch("/api/v1/alerts/devices", {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Pagehand-Console": "1" },
    body: JSON.stringify(deviceOf(await self.registration.pushManager.subscribe(options))),
  });
}

// This browser's push subscription, and the server's record of it, which ends with the session.

import { deviceOf } from "../../shared/push";
import { api, body, deletion } from "../api/client";
import { installedWorker, serviceWorker } from "../install/worker";
import { readStored, updateStored } from "../ui/stored";

/** What was last registered. False if the member has said no, and null if they have yet to say. */
export type Wish = { endpoint: string; key: string } | false | null;

/** A browser whose push service cannot be reached may never answer. */
const SUBSCRIBE_WAIT_MS = 20_000;
const NO_SERVICE =
  "This browser could not subscribe to its push service. Check the connection, and that this is not a private window. " +
  "In Brave, turn on push messaging in the privacy settings.";

export function wishKey(member: string): string {
  return `alerts.push.${member}`;
}

function setWish(member: string, wish: Wish) {
  updateStored<Wish>(wishKey(member), null, () => wish);
}

/** All tabs share one subscription, and would otherwise undo each other's steps. */
async function inTurn(step: () => Promise<void>): Promise<void> {
  await navigator.locks.request("pagehand.console.push", step);
}

async function currentSubscription(): Promise<PushSubscription | null> {
  return (await (await installedWorker())?.pushManager?.getSubscription()) ?? null;
}

/** Pushes that are still on their way are dropped too. A browser that cannot reach its service forgets it anyway. */
export async function unsubscribe() {
  await currentSubscription()
    .then((subscription) => subscription?.unsubscribe())
    .catch(() => {});
}

async function subscribeAfresh(key: string): Promise<PushSubscription> {
  // An earlier one may be for another key, or be one that its service has dropped.
  await unsubscribe();
  const worker = await serviceWorker();
  const subscription = await Promise.race([
    worker?.pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key }).catch(() => undefined),
    new Promise<undefined>((resolve) => setTimeout(resolve, SUBSCRIBE_WAIT_MS)),
  ]);
  if (!subscription) throw new Error(NO_SERVICE);
  return subscription;
}

async function register(member: string, key: string, subscription: PushSubscription) {
  await body(api.POST("/alerts/devices", { body: deviceOf(subscription) }));
  setWish(member, { endpoint: subscription.endpoint, key });
}

export function turnPushOn(member: string): Promise<void> {
  return inTurn(async () => {
    const { push_key } = await body(api.GET("/alerts"));
    await register(member, push_key, await subscribeAfresh(push_key));
  });
}

export function turnPushOff(member: string): Promise<void> {
  return inTurn(async () => {
    const { devices } = await body(api.GET("/alerts"));
    for (const { id } of devices.filter(({ current }) => current)) await removeDevice(id);
    setWish(member, false);
    await unsubscribe();
  });
}

export function removeDevice(id: string): Promise<void> {
  return deletion(api.DELETE("/alerts/devices/{id}", { params: { path: { id } } }));
}

/** A sign-in by a link leaves the browser's earlier session alive, and with it the pushes of whoever had that. */
export async function dropOthersPush(member: string) {
  if (!(await currentSubscription())) return;
  await inTurn(async () => {
    const { devices } = await body(api.GET("/alerts"));
    const isOwn = readStored<Wish>(wishKey(member), null) || devices.some(({ current }) => current);
    if (!isOwn) await unsubscribe();
  });
}

/** Brings the server and the browser back in step, after a sign-in, a new subscription or a removal elsewhere. */
export function mendPush(member: string): Promise<void> {
  return inTurn(async () => {
    const { push_key, devices } = await body(api.GET("/alerts"));
    // Read only now, so that what another tab stored in its turn has arrived.
    const wish = readStored<Wish>(wishKey(member), null);
    if (!wish) return;
    const device = devices.find(({ current }) => current);
    if (Notification.permission !== "granted") {
      // The member would otherwise count as reachable here.
      if (device) await removeDevice(device.id);
      return setWish(member, null);
    }
    const subscription = wish.key === push_key ? await currentSubscription() : null;
    const isUnchanged = subscription?.endpoint === wish.endpoint;
    if (isUnchanged && device) return;
    if (isUnchanged) {
      // It was removed, by the member or by its push service. The inbox offers to turn it on again.
      setWish(member, null);
      return unsubscribe();
    }
    await register(member, push_key, subscription ?? (await subscribeAfresh(push_key)));
  });
}

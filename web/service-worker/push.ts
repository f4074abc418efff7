import { type Alert, claim, type Shown, show } from "../shared/alerts";
import { consoleTabs, tell } from "./tabs";

declare const self: ServiceWorkerGlobalScope;

/** Every push shows a notification, because a browser ends the subscription of a site whose pushes do not. */
export async function receive(alert: Alert) {
  if (await claim(alert)) await show(self.registration, alert, { news: true, silent: false });
  else await repeatQuietly(alert);
  const tabs = await consoleTabs();
  for (const tab of tabs) tell(tab, { type: "shown" });
  // An open console keeps the true count on the icon. This is the nearest that can be known without one.
  if (!tabs.some(isVisible)) await self.navigator.setAppBadge?.((await self.registration.getNotifications()).length);
}

/** For an alert that has been raised already. The notification in its place may be of a later one, and then stays. */
async function repeatQuietly(alert: Alert) {
  const inItsPlace = () => self.registration.getNotifications({ tag: alert.tag });
  const [standing] = await inItsPlace();
  await show(self.registration, standing ? (standing.data as Shown).alert : alert, { news: false, silent: true });
  if (standing || !(await consoleTabs()).some(isVisible)) return;
  for (const notification of await inItsPlace()) notification.close();
}

function isVisible(tab: WindowClient): boolean {
  return tab.visibilityState === "visible";
}

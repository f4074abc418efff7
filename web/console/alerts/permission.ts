// Whether this browser shows the console's notifications, and if it cannot, why.

import { useSyncExternalStore } from "react";
import { needsHomeScreen } from "../install/installing";
import { useStored } from "../ui/stored";

export type Permission = NotificationPermission | "insecure" | "needs-home-screen" | "unsupported";

const ANSWERED = "pagehand-permission";
/** A member who changes it in the browser's settings comes back to the tab afterwards. */
const EVENTS = [ANSWERED, "focus", "visibilitychange"];

function subscribe(listener: () => void) {
  for (const name of EVENTS) addEventListener(name, listener);
  return () => {
    for (const name of EVENTS) removeEventListener(name, listener);
  };
}

function currentPermission(): Permission {
  if (!isSecureContext) return "insecure";
  if ("Notification" in window && "serviceWorker" in navigator) return Notification.permission;
  return needsHomeScreen() ? "needs-home-screen" : "unsupported";
}

export function useNotifications() {
  const permission = useSyncExternalStore(subscribe, currentPermission);
  const [wanted, setWanted] = useStored<boolean | null>("alerts.desktop", null);
  return {
    permission,
    on: wanted !== false && permission === "granted",
    possible: permission === "granted" || permission === "default",
    declined: wanted === false,
    /** Call it straight from a press: Safari and Firefox ask their user at no other time. */
    async turnOn(): Promise<boolean> {
      const granted = permission === "granted" || (await Notification.requestPermission()) === "granted";
      if (granted) setWanted(() => true);
      dispatchEvent(new Event(ANSWERED));
      return granted;
    },
    turnOff: () => setWanted(() => false),
  };
}

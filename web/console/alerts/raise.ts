// The server decides who is alerted. This decides which of a browser's tabs says so, and how.

import { useLocation } from "wouter";
import { type Alert, claim, show } from "../../shared/alerts";
import { serviceWorker } from "../install/worker";
import { hasAttention } from "../ui/attention";
import { useNotifications } from "./permission";
import { useWantsPush } from "./push";
import { canChime, chime, useSound } from "./signals";

const TURN_MS = 200;
/** Safari shows a second notification beside one with the same tag, where other browsers replace it. */
const STACKS_NOTIFICATIONS = navigator.vendor.startsWith("Apple");

export function useRaise(): (frame: { alert: Alert; pushed: boolean }) => Promise<void> {
  const [location] = useLocation();
  const [sound] = useSound();
  const notifications = useNotifications();
  const leavesToPush = useWantsPush() && STACKS_NOTIFICATIONS;

  return async ({ alert, pushed }) => {
    if (pushed && leavesToPush && !hasAttention()) return;
    // The tab in front goes first, since it knows what is in sight. Then come those that can make a sound.
    if (!hasAttention()) await new Promise((resolve) => setTimeout(resolve, canChime() ? TURN_MS : 2 * TURN_MS));
    const inSight = hasAttention() && location === `/inbox/${alert.conversation}`;
    const chimes = sound && canChime();
    // The console has a count for what waits. For the rest, nothing on the screen would say what the sound was for.
    const notifies = notifications.on && !(hasAttention() && isCounted(alert));
    if (!(hasAttention() || chimes || notifies) || !(await claim(alert)) || inSight) return;
    if (chimes) chime();
    const worker = notifies && (await serviceWorker());
    // The permission may have been taken away since it was last read.
    if (worker) await show(worker, alert, { news: true, silent: chimes || !sound }).catch(() => {});
  };
}

function isCounted({ kind }: Alert): boolean {
  return kind === "waiting" || kind === "reply" || kind === "approval";
}

// Pushes to this device, as screens see them.

import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { refresh } from "../api/cache";
import { useSession } from "../session/session";
import { useSubmit } from "../ui/Form";
import { useStored } from "../ui/stored";
import { useNotifications } from "./permission";
import { alertsQuery } from "./queries";
import { dropOthersPush, mendPush, turnPushOff, turnPushOn, unsubscribe, type Wish, wishKey } from "./subscription";
import { withdraw } from "./withdraw";

function useWish() {
  return useStored<Wish>(wishKey(useSession().member.id), null);
}

export function useWantsPush(): boolean {
  return Boolean(useWish()[0]);
}

/** How much this device shows: nothing, notifications while a console is open, or also while none is. */
export type Level = "off" | "open" | "always";

export function useDeviceLevel() {
  const { member } = useSession();
  const [wish, setWish] = useWish();
  const notifications = useNotifications();
  const canPush = "PushManager" in window;
  const change = useSubmit(async (level: Level) => {
    if (level === "off") {
      if (wish) await turnPushOff(member.id);
      notifications.turnOff();
    } else if (!(await notifications.turnOn())) {
      throw new Error("The browser was not given permission. Allow notifications in its settings for this site.");
    } else if (level === "always" && canPush) await turnPushOn(member.id);
    else if (wish) await turnPushOff(member.id);
    else setWish(() => false);
    await refresh(["alerts"]);
  });
  const level: Level = !notifications.on ? "off" : wish ? "always" : "open";
  return {
    ...change,
    level,
    canPush,
    permission: notifications.permission,
    possible: notifications.possible,
    undecided: wish === null && !notifications.declined && (canPush || !notifications.on),
    decline: () => setWish(() => false),
  };
}

/** Checks at each read of the member's devices, so a try that fails is repeated after the next resync or return. */
export function useKeptSubscribed() {
  const { id } = useSession().member;
  const { permission } = useNotifications();
  const enabled = useWantsPush();
  const { data } = useQuery({ ...alertsQuery, enabled });
  // biome-ignore lint/correctness/useExhaustiveDependencies: a change of the permission is a reason to check again
  useEffect(() => {
    if (enabled && data) mendPush(id).catch(() => {});
  }, [id, enabled, data, permission]);
  useEffect(() => {
    dropOthersPush(id).catch(() => {});
    withdraw(({ alert }) => alert.member !== id);
  }, [id]);
}

/** Nothing of a member's is left on the screen once their session has ended, however it did, and nothing more comes. */
export function useSilenceWhile(signedOut: boolean) {
  useEffect(() => {
    if (!signedOut) return;
    unsubscribe();
    withdraw(() => true);
  }, [signedOut]);
}

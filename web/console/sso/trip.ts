// Single sign-on leaves the console. The tab remembers what for, and where it was.

import { api, body } from "../api/client";

export interface Trip {
  back: string;
  /** The secret of the invitation that is being accepted. */
  invitation?: string;
  /** A member who is signed in is connecting an account. */
  connecting?: boolean;
}

const KEY = "pagehand.sso";

/** Two slashes would name another host. */
export const here = () => location.pathname.replace(/^\/+/, "/") + location.search;

export function leaveFor(url: string, trip: Trip) {
  sessionStorage.setItem(KEY, JSON.stringify(trip));
  location.assign(url);
}

export async function leaveToSignIn(trip: Trip, choose_account = false) {
  leaveFor((await body(api.POST("/session/sso/begin", { body: { choose_account } }))).url, trip);
}

export function currentTrip(): Trip {
  return JSON.parse(sessionStorage.getItem(KEY) ?? "null") ?? { back: "/inbox" };
}

export function endTrip() {
  sessionStorage.removeItem(KEY);
}

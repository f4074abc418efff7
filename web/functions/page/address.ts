// Which page this is, as any result gives it.

import { cut } from "../../widget/text";
import { isPrivate } from "./regions";
import { censored } from "./typed";

/** A Java server writes the session's id into paths until it has seen its cookie. */
export const withoutSession = (path: string) => path.replace(/;jsessionid=[^/;]*/gi, "");

/** Queries and fragments often hold tokens. */
export function address(url = location.href) {
  const { origin, pathname } = new URL(url);
  return cut(origin + censored(withoutSession(pathname)), 2000);
}

export const title = () =>
  isPrivate(document.querySelector("title") ?? document.head) ? "" : cut(censored(document.title), 200);

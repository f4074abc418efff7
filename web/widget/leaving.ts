// Notices that another document begins to load in this one's place, so that the next call waits for it. That is what
// `beforeunload` is for, but iOS fires none, and before version 26.2 it has no Navigation API either.

type Navigate = Event & { destination: { sameDocument: boolean }; userInitiated: boolean };

const { navigation } = window as { navigation?: EventTarget & { transition: object | null } };

/** An event, because the ready-made functions are a script of their own. */
const ANNOUNCEMENT = "pagehand:leaving";

let leaving: () => void;

/** For code that is about to load this address. */
export function announceLeaving(url: string) {
  const [address, fragment] = url.split("#");
  const stays = fragment !== undefined && address === location.href.split("#")[0];
  if (!navigation && !stays && url.startsWith("http")) dispatchEvent(new Event(ANNOUNCEMENT));
}

function navigating(event: Event) {
  const { destination, userInitiated } = event as Navigate;
  // A router may yet cancel it or take it over. A script's navigation is judged before its handler's result is sent.
  const judge = () => destination.sameDocument || event.defaultPrevented || navigation?.transition || leaving();
  (userInitiated ? setTimeout : queueMicrotask)(judge);
}

function activated(event: Event) {
  const selector = event.type === "click" ? "a[href]:not([download])" : "form:not([method=dialog])";
  const source = (event.target as Element).closest?.(selector);
  if (!source || event.defaultPrevented || source.matches("[target]:not([target=_self])")) return;
  announceLeaving(source instanceof HTMLAnchorElement ? source.href : location.origin);
}

/** Calls the latest listener, maybe twice for one navigation. */
export function watchLeaving(listener: () => void) {
  leaving = listener;
  for (const type of ["beforeunload", ANNOUNCEMENT]) addEventListener(type, leaving);
  if (navigation) navigation.addEventListener("navigate", navigating);
  else for (const type of ["click", "submit"]) addEventListener(type, activated);
}

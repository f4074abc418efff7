import { cut, describeError } from "../widget/text";
import { fit } from "./fit";

const KEPT = 20;

type PageError = { message: string; source?: string; at: number };

/** Queries and fragments often hold tokens. */
const withoutQueries = (text: string) => cut(text.replace(/(\/[^\s?#]*)[?#]\S+/g, "$1"), 300);

function watchErrors() {
  const errors: PageError[] = [];
  const note = (message: string, source?: string) => {
    errors.unshift({ message: withoutQueries(message), source, at: performance.now() });
    errors.splice(KEPT);
  };
  // A file that fails to load fires an event that does not bubble.
  const onError = (event: Event) => {
    if (event instanceof ErrorEvent) {
      note(event.message, event.filename ? `${withoutQueries(event.filename)}:${event.lineno}` : undefined);
    } else if (event.target instanceof Element) {
      const url = event.target.getAttribute("src") ?? event.target.getAttribute("href") ?? "";
      note(`A <${event.target.localName}> failed to load.`, withoutQueries(url.replace(/[?#].*/s, "")));
    }
  };
  addEventListener("error", onError, true);
  addEventListener("unhandledrejection", ({ reason }) => note(`Unhandled rejection: ${describeError(reason)}`));
  return errors;
}

/** An observer goes on after the browser's own buffer has filled, and also gets what came before it. */
function watchFailedRequests() {
  const requests: { url: string; status: number; at: number }[] = [];
  new PerformanceObserver((list) => {
    for (const { name, responseStatus: status, responseEnd: at } of list.getEntries() as PerformanceResourceTiming[]) {
      if (status >= 400) requests.unshift({ url: withoutQueries(name), status, at });
    }
    requests.splice(KEPT);
  }).observe({ type: "resource", buffered: true });
  return requests;
}

function keysOf(storage: "localStorage" | "sessionStorage") {
  try {
    return Object.keys(window[storage])
      .sort()
      .map((key) => cut(key, 80));
  } catch {
    return null;
  }
}

const withAge = <T extends { at: number }>({ at, ...rest }: T) => ({
  ...rest,
  seconds_ago: Math.round((performance.now() - at) / 1000),
});

/** Begins to watch, and returns the handler. */
export function watchClient() {
  const [errors, failedRequests] = [watchErrors(), watchFailedRequests()];
  return () => {
    const lists = {
      errors: errors.map(withAge),
      failed_requests: failedRequests.map(withAge),
      local_storage_keys: keysOf("localStorage"),
      session_storage_keys: keysOf("sessionStorage"),
    };
    const client = {
      browser: navigator.userAgent,
      languages: navigator.languages,
      time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      viewport: { width: innerWidth, height: innerHeight, pixel_ratio: devicePixelRatio },
      cookies_enabled: navigator.cookieEnabled,
    };
    return fit(
      { ...client, ...lists },
      Object.values(lists).filter((list) => list !== null),
    );
  };
}

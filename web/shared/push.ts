// What a tab and the service worker both need in order to register this browser for pushes.

const BROWSERS: [RegExp, string][] = [
  [/Edg(A|iOS)?\//, "Edge"],
  [/Firefox\/|FxiOS\//, "Firefox"],
  [/SamsungBrowser\//, "Samsung Internet"],
  [/OPR\//, "Opera"],
  [/Chrome\/|CriOS\//, "Chrome"],
  [/AppleWebKit\//, "Safari"],
];

const SYSTEMS: [RegExp, string][] = [
  [/iPhone/, "iPhone"],
  [/iPad/, "iPad"],
  [/Android/, "Android"],
  [/Windows/, "Windows"],
  [/CrOS/, "ChromeOS"],
  [/Macintosh/, "Mac"],
  [/Linux/, "Linux"],
];

/** The body of `POST /alerts/devices`. */
export function deviceOf(subscription: PushSubscription) {
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  const name = [BROWSERS, SYSTEMS]
    .flatMap((names) => names.find(([pattern]) => pattern.test(navigator.userAgent))?.[1] ?? [])
    .join(" on ");
  return { endpoint: subscription.endpoint, keys: { p256dh, auth }, name: name || "A browser" };
}

// What the copy may load. The frame that rrweb makes afterwards inherits it, and a policy can never be loosened.

/**
 * Whether requests from here go without the member's cookies: by the frame's `credentialless` attribute, or in Firefox
 * by the embedder policy, which only a secure context obeys and no script can ask about.
 */
export const isCookieless =
  ("credentialless" in window && window.credentialless === true) ||
  (isSecureContext && CSS.supports("-moz-appearance", "none"));

export function restrictTo(hosts: string[]) {
  // WebKit sends cookies even for a font.
  const others = isCookieless ? hosts.join(" ") : "";
  const meta = document.createElement("meta");
  meta.httpEquiv = "content-security-policy";
  meta.content = [
    "default-src 'none'",
    `style-src 'unsafe-inline' ${others}`,
    `img-src data: ${others}`,
    `font-src data: ${others}`,
  ].join("; ");
  document.head.append(meta);
}

/** A `blob:` URL has its maker's origin, so the protocol is compared too. */
export const isOnThisSite = (url: { protocol: string; host: string }) =>
  url.protocol === location.protocol && url.host === location.host;

export const goTo = () => ({
  description: "Open another page of this site in the visitor's tab. What they have typed on this page may be lost.",
  parameters: {
    type: "object",
    properties: { path: { type: "string", minLength: 1, description: "Such as /account/billing" } },
    required: ["path"],
  },
  handler({ path }: { path: string }) {
    const url = new URL(path, location.href);
    if (!isOnThisSite(url) || url.username || url.password) {
      throw new Error(`Only pages of ${location.origin} can be opened.`);
    }
    location.assign(url);
    return { opened: url.pathname };
  },
});

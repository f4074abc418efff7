// The links that lead into the chat: a mail's way back, and "Test on my page".

/** A hash router may have made a route of the fragment, such as `#/pagehand-open`. */
const LINK = /#[!/]*pagehand-(?:open|test=([^&#]+))$/;

/** Takes the fragment out of the address, so that nobody bookmarks or shares it. */
function setAddress(newURL: string) {
  history.replaceState(history.state, "", newURL);
  // As for any change of fragment, so that a router stops showing a route that it does not have.
  dispatchEvent(new PopStateEvent("popstate"));
  dispatchEvent(new HashChangeEvent("hashchange", { newURL }));
}

/**
 * Returns whether a link loaded the page, and calls `open` for later ones. A router may have changed the address before
 * we look, so links are read from `loadedUrl` and from the event.
 */
export function watchLinks(loadedUrl: string | undefined, test: (secret: string) => void, open: () => void) {
  function take(url = "", from?: string) {
    const match = LINK.exec(url);
    if (!match) return false;
    const rest = url.slice(0, match.index);
    // A link to the page that is showing leaves its route as it was, unless it names another.
    if (from || LINK.test(location.href)) setAddress(from && !rest.includes("#") ? from : rest);
    if (match[1]) test(match[1]);
    return true;
  }
  addEventListener("hashchange", ({ newURL, oldURL }) => take(newURL, oldURL.replace(LINK, "")) && open());
  return take(loadedUrl) || take(location.href);
}

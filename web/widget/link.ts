// The links that lead into the chat: a mail's way back, and "Test on my page".

/** Takes the link's fragment out of the address, so that nobody bookmarks or shares it. */
export function takeLink(): { test?: string } | undefined {
  const match = location.href.match(/#pagehand-(?:open|test=([^&#]+))$/);
  if (!match) return undefined;
  history.replaceState(history.state, "", location.href.slice(0, match.index));
  return { test: match[1] };
}

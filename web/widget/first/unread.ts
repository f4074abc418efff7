// Asks, without a socket and without storing anything, whether replies wait for a signed-in user.

export const hasUnread = (server: URL, site: string, user_token: string) =>
  fetch(`${server}widget/unread`, { method: "POST", credentials: "omit", body: JSON.stringify({ site, user_token }) })
    .then(async (response) => (await response.json()) === true)
    .catch(() => false);

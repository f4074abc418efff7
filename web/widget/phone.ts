// On a phone the open chat fills the screen. `ui/styles/media.css` has the same query.

export const phone = matchMedia("(max-width: 480px), (max-height: 480px)");

export const closeChat = () => (window as { pagehand?: unknown[] }).pagehand?.push(["do", "chat:close"]);

/** Uncovers the page, for something on it that the visitor should see. Replies then show beside the launcher. */
export function stepAside() {
  if (phone.matches) closeChat();
}

// Puts the panel beside the first script's launcher, in a shadow root that neither takes nor leaks styles.

import type { Chat } from "../chat";
import { msLeft } from "../clock";
import type { Companion, LauncherNodes } from "../contract";
import { phone } from "../phone";
import type { Setup } from "../protocol";
import { closeOnBack } from "./back";
import { element, icon, setAttributes, setChildren, setText } from "./dom";
import { say, setLanguage } from "./language";
import { nameOf } from "./message";
import { panel } from "./panel";
import { place } from "./place";
import { preview } from "./preview";
import { DIALOG, passes, shield } from "./shield";

/** Returns what draws the chat, and draws it anew for another language. */
export function mount(chat: Chat, { host, root, launcher }: LauncherNodes, css: string, companion?: Companion) {
  const shadow = host.shadowRoot as ShadowRoot;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  shadow.adoptedStyleSheets = [sheet];

  const badge = element("span", { class: "badge", "aria-hidden": "true" });
  const announcement = element("span", { class: "unseen", "aria-live": "polite" });
  const slot = element("div", "help");
  launcher.append(icon("chat"), icon("down"), badge);
  launcher.addEventListener("click", () => chat.setOpen(!chat.open, true));
  let view: ReturnType<typeof panel>;
  let reply: ReturnType<typeof preview>;
  let opener: Partial<HTMLElement> | null = null;
  for (const type of ["resize", "scroll"]) visualViewport?.addEventListener(type, () => view.fit());
  shield(host);
  place(host, root, () => view?.restoreScroll());
  const keepBackEntry = closeOnBack(chat);
  let wasOpen = false;

  // On a phone, nothing behind the chat keeps the focus. A dialog of the page's that asks for it is uncovered instead.
  function focusWentToPage(event: Event) {
    if (!chat.open || !phone.matches) return;
    if (passes(event, DIALOG) && !chat.session.calls.prompts().length) return chat.setOpen(false);
    chat.wantsFocus = true;
    chat.changed();
  }
  addEventListener("focusin", focusWentToPage, true);

  const hasFocus = () => view?.node.contains(shadow.activeElement);

  function update() {
    const { open, unread } = chat;
    const hadFocus = hasFocus();
    const news = unread ? say(unread === 1 ? "unreadOne" : "unread", { count: unread }) : "";
    root.dataset.launcher = chat.launcher;
    setAttributes(launcher, {
      "aria-expanded": String(open),
      "aria-label": news ? `${say("openChat")}, ${news}` : say("openChat"),
    });
    setText(badge, unread > 9 ? "9+" : String(unread || ""));
    setText(announcement, news);
    view.update();
    reply.update();
    keepBackEntry();
    companion?.see((frame, key) => chat.session.send(frame, key), msLeft, say, nameOf, slot, chat.visitor());

    if (chat.wantsFocus) {
      chat.wantsFocus = false;
      opener = document.activeElement;
      view.focus();
    } else if (open && !wasOpen && phone.matches) {
      view.focus();
    } else if (hadFocus && !open) {
      // The opener may be gone by now, or inert.
      launcher.focus();
      if (opener !== document.body) opener?.focus?.({ preventScroll: true });
    }
    wasOpen = open;
  }

  return (setup: Setup) => {
    const hadFocus = hasFocus();
    setLanguage(setup.language);
    view = panel(chat, setup);
    reply = preview(chat, () => launcher.focus());
    setChildren(root, [slot, launcher, reply.node, view.node, announcement]);
    chat.onChange = update;
    update();
    if (hadFocus) view.focus();
  };
}

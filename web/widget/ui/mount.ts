// Puts the panel beside the first script's launcher, in a shadow root that neither takes nor leaks styles.

import type { Chat } from "../chat";
import type { LauncherNodes } from "../contract";
import type { Setup } from "../protocol";
import { keepAttached } from "./attached";
import { element, icon, setAttributes, setChildren, setText } from "./dom";
import { say, setLanguage } from "./language";
import { setLook } from "./look";
import { panel } from "./panel";
import { preview } from "./preview";
import css from "./styles/index.css?inline";

/** Returns what draws the chat, and draws it anew for another language. */
export function mount(chat: Chat, { host, root, launcher }: LauncherNodes) {
  const shadow = host.shadowRoot as ShadowRoot;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  shadow.adoptedStyleSheets = [sheet];
  keepAttached(host);

  const badge = element("span", { class: "badge", "aria-hidden": "true" });
  const announcement = element("span", { class: "unseen", "aria-live": "polite" });
  launcher.append(icon("chat"), icon("down"), badge);
  launcher.addEventListener("click", () => chat.setOpen(!chat.open, true));
  let view: ReturnType<typeof panel>;
  let reply: ReturnType<typeof preview>;
  let opener: Element | null = null;
  for (const type of ["resize", "scroll"]) visualViewport?.addEventListener(type, () => view.fit());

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

    if (chat.wantsFocus) {
      chat.wantsFocus = false;
      opener = document.activeElement;
      view.focus();
    } else if (hadFocus && !open) {
      const pageOpened = opener instanceof HTMLElement && opener !== host && opener !== document.body;
      (pageOpened && opener?.isConnected ? (opener as HTMLElement) : launcher).focus();
    }
  }

  return (setup: Setup) => {
    const hadFocus = hasFocus();
    setLanguage(setup.language);
    setLook(root, setup);
    view = panel(chat, setup);
    reply = preview(chat, () => launcher.focus());
    setChildren(root, [launcher, reply.node, view.node, announcement]);
    chat.onChange = update;
    update();
    if (hadFocus) view.focus();
  };
}

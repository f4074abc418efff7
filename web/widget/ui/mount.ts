// Puts the launcher and the panel on the page, in a shadow root that neither takes nor leaks styles.

import type { Chat } from "../chat";
import type { Appearance } from "../protocol";
import { button, element, icon, setAttributes, setText } from "./dom";
import { panel } from "./panel";
import { strings } from "./strings";
import css from "./styles/index.css?inline";

/** White where it has WCAG's contrast of 4.5. Wherever it has not, black has. */
function textColorOn(color: string) {
  const luminance = [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
    const channel = Number.parseInt(color.slice(1 + 2 * index, 3 + 2 * index), 16) / 255;
    return sum + weight * (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4);
  }, 0);
  return 1.05 / (luminance + 0.05) >= 4.5 ? "#fff" : "#000";
}

/** Beside `<body>` and not in it, so that replacing or transforming the body leaves the chat alone. */
function keepAttached(host: HTMLElement) {
  const observer = new MutationObserver(attach);
  function attach() {
    const root = document.documentElement;
    if (!root || host.isConnected) return;
    root.append(host);
    observer.observe(root, { childList: true });
  }
  observer.observe(document, { childList: true });
  attach();
}

export function mount(chat: Chat, appearance: Appearance) {
  const host = document.createElement("pagehand-widget");
  const shadow = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  shadow.adoptedStyleSheets = [sheet];

  const view = panel(chat, appearance);
  const badge = element("span", { class: "badge", "aria-hidden": "true" });
  const announcement = element("span", { class: "unseen", "aria-live": "polite" });
  const launcher = button("launcher", () => chat.setOpen(!chat.open, true), icon("chat"), icon("down"), badge);
  const root = element("div", { class: "root", lang: "en" }, launcher, view.node, announcement);
  root.style.setProperty("--accent", appearance.color);
  root.style.setProperty("--on-accent", textColorOn(appearance.color));
  shadow.append(root);
  keepAttached(host);

  let opener: Element | null = null;
  chat.onChange = () => {
    const { open, unread } = chat;
    const hadFocus = view.node.contains(shadow.activeElement);
    const news = unread ? strings.unread(unread) : "";
    root.dataset.launcher = chat.launcher;
    setAttributes(launcher, {
      "aria-expanded": String(open),
      "aria-label": news ? `${strings.openChat}, ${news}` : strings.openChat,
    });
    setText(badge, unread > 9 ? "9+" : String(unread || ""));
    setText(announcement, news);
    view.update();

    if (chat.wantsFocus) {
      chat.wantsFocus = false;
      opener = document.activeElement;
      view.focus();
    } else if (hadFocus && !open) {
      const pageOpened = opener instanceof HTMLElement && opener !== host && opener !== document.body;
      (pageOpened && opener?.isConnected ? (opener as HTMLElement) : launcher).focus();
    }
  };
  chat.onChange();
}

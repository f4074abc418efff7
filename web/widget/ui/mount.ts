// Puts the launcher and the panel on the page, in a shadow root that neither takes nor leaks styles.

import type { Chat } from "../chat";
import type { Setup } from "../protocol";
import { button, element, icon, setAttributes, setChildren, setText } from "./dom";
import { say, setLanguage } from "./language";
import { panel } from "./panel";
import { preview } from "./preview";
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

/** Returns what draws the chat, and draws it anew for another language. */
export function mount(chat: Chat) {
  const host = document.createElement("pagehand-widget");
  const shadow = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  shadow.adoptedStyleSheets = [sheet];
  keepAttached(host);

  const badge = element("span", { class: "badge", "aria-hidden": "true" });
  const announcement = element("span", { class: "unseen", "aria-live": "polite" });
  const launcher = button("launcher", () => chat.setOpen(!chat.open, true), icon("chat"), icon("down"), badge);
  const root = shadow.appendChild(element("div", "root"));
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
    const { color, language } = setup;
    const hadFocus = hasFocus();
    setLanguage(language);
    setAttributes(root, { lang: language.tag, dir: language.right_to_left ? "rtl" : "ltr" });
    root.style.setProperty("--accent", color);
    root.style.setProperty("--on-accent", textColorOn(color));
    view = panel(chat, setup);
    reply = preview(chat, () => launcher.focus());
    setChildren(root, [launcher, reply.node, view.node, announcement]);
    chat.onChange = update;
    update();
    if (hadFocus) view.focus();
  };
}

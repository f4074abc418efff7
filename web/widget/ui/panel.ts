// The open chat: header, thread and composer.

import type { Chat } from "../chat";
import { phone } from "../phone";
import type { Setup } from "../protocol";
import { composer, isComposing } from "./composer";
import { button, element, icon, setText } from "./dom";
import { say } from "./language";
import { threadView } from "./thread-view";

function keepTabInside(panel: HTMLElement, event: KeyboardEvent) {
  const stops = [...panel.querySelectorAll("button")].filter((stop) => stop.offsetParent);
  const [from, to] = event.shiftKey ? [stops[0], stops.at(-1)] : [stops.at(-1), stops[0]];
  if (event.target !== from && event.target !== panel) return;
  event.preventDefault();
  (event.target === panel ? stops[0] : to)?.focus();
}

export function panel(chat: Chat, { title, greeting, attachment_bytes }: Setup) {
  const status = element("p", { class: "status", role: "status" });
  const banner = element(
    "p",
    "banner",
    say("testing"),
    button("link", () => chat.setTest(), say("endTest")),
  );
  const thread = threadView(chat, greeting, focus);
  const writing = composer(chat, attachment_bytes);
  const node = element(
    "div",
    { class: "panel", role: "dialog", "aria-label": title, tabindex: "-1", "data-drop": say("file.drop") },
    element(
      "div",
      "header",
      element("span", "avatar", icon("chat")),
      element("div", {}, element("h2", { dir: "auto" }, title), status),
      button({ class: "close", "aria-label": say("closeChat") }, () => chat.setOpen(false), icon("close")),
    ),
    banner,
    thread.node,
    writing.node,
  );

  /** On a phone, focusing the input would raise the keyboard over what there is to read. */
  function focus() {
    (phone.matches ? node : writing.input).focus({ preventScroll: true });
  }

  node.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !isComposing(event)) {
      // The browser would close the page's dialog as well.
      event.preventDefault();
      chat.setOpen(false);
    }
    if (event.key === "Tab" && phone.matches) keepTabInside(node, event);
  });

  writing.acceptDrops(node);

  /** An on-screen keyboard shrinks only the visual viewport. */
  function fit() {
    const viewport = visualViewport?.scale === 1 ? visualViewport : undefined;
    node.style.setProperty("--height", viewport ? `${viewport.height}px` : "100%");
    node.style.setProperty("--top", `${viewport?.offsetTop ?? 0}px`);
    node.setAttribute("aria-modal", String(phone.matches));
  }
  fit();

  function update() {
    node.hidden = !chat.open;
    banner.hidden = !chat.identity.test;
    const state = chat.session.status;
    status.dataset.status = state;
    setText(status, state === "idle" ? "" : say(`status.${state}`));
    writing.update();
    thread.update();
  }

  return { node, update, focus, fit, restoreScroll: thread.restoreScroll };
}

// The launcher until the second script takes it over, and what the visitor is told while they wait for that.

import type { LauncherNodes } from "../contract";
import type { Setup } from "../protocol";
import { CHAT_ICON, drawIcon, setAttributes, setText } from "../ui/dom";
import { keepAttached } from "./attached";
import css from "./launcher.css?inline";
import { setLook } from "./look";
import type { StandIn } from "./stand-in";

const EVENTS = ["pointerover", "pointerdown", "mousedown", "touchstart", "focusin", "click", "keydown"];

/** `intended` is called at any sign that a press may follow. */
export function firstLauncher(chat: StandIn, intended: () => void) {
  const host = document.createElement("pagehand-widget");
  const shadow = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  shadow.adoptedStyleSheets = [sheet];
  const icon = drawIcon("chat", CHAT_ICON);
  const root = shadow.appendChild(document.createElement("div"));
  const launcher = root.appendChild(document.createElement("button"));
  const note = root.appendChild(document.createElement("p"));
  launcher.appendChild(icon);
  setAttributes(root, { class: "root" });
  setAttributes(launcher, { class: "launcher" });
  setAttributes(note, { role: "status" });
  const attached = keepAttached(host);
  let typing = false;

  function handle(event: Event) {
    if (event.target !== host) return;
    // A page's modal would take it for a press outside, and close or swallow it.
    event.stopImmediatePropagation();
    intended();
    const { type, key, ctrlKey, metaKey } = event as KeyboardEvent;
    if (type === "click") chat.act(["open", !chat.open, true]);
    if (key === "Escape") chat.act(["open", false]);
    // Keys that come before the input does are meant for it, and Space or Enter among them is no press.
    if (chat.open && !ctrlKey && !metaKey && (typing ? /^(.|Enter|Backspace)$/ : /^\S$/).test(key)) {
      typing = true;
      event.preventDefault();
      chat.act(["key", key]);
    }
  }
  for (const type of EVENTS) addEventListener(type, handle, true);

  return {
    /** After the handover, only the look. */
    draw(setup: Setup, failed: boolean) {
      setLook(root, setup);
      if (!note.parentNode) return;
      const { strings } = setup.language;
      const state = chat.open ? (failed ? "failed" : "loading") : "";
      typing &&= chat.open;
      setAttributes(root, { "data-launcher": chat.position, "data-state": state });
      setAttributes(launcher, {
        "aria-expanded": `${chat.open}`,
        "aria-label": `${strings.openChat}`,
      });
      setText(note, state && `${failed ? strings["status.unavailable"] : ""} ${strings["status.connecting"]}`);
    },
    handOver(): LauncherNodes {
      for (const type of EVENTS) removeEventListener(type, handle, true);
      attached.disconnect();
      icon.remove();
      note.remove();
      return { host, root, launcher };
    },
  };
}

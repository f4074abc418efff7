// What the chat lends to this script. There is none until it is drawn, and never under a widget from before grants.

import type { ChatLink } from "../../widget/contract";
import css from "./styles.css?inline";

type Chat = {
  send: ChatLink[0];
  msLeft: ChatLink[1];
  say: ChatLink[2];
  nameOf: ChatLink[3];
  slot: HTMLElement;
  visitor: string | undefined;
};

export let chat: Chat | undefined;

export function connectTo(...[send, msLeft, say, nameOf, slot, visitor]: ChatLink) {
  if (!chat) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    const shadow = slot.getRootNode() as ShadowRoot;
    shadow.adoptedStyleSheets = [...shadow.adoptedStyleSheets, sheet];
    // The focus stays where it is, because a page's open menu closes when it loses that.
    slot.addEventListener("mousedown", (event) => event.preventDefault());
  }
  chat = { send, msLeft, say, nameOf, slot, visitor };
}

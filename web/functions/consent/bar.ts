// Says who may use the page, for as long as anyone may.

import type { Author } from "../../widget/protocol";
import { button, element, setText } from "../../widget/ui/dom";
import { chat } from "./link";

/** Returns what draws it for those who are helping. */
export function bar(stop: () => void) {
  const words = element("p", { role: "status" });
  const stopButton = button({}, stop);
  const node = element("section", "help-bar", words, stopButton);
  let sentence = "";

  return (holders: Author[]) => {
    if (!chat) return;
    const { say, nameOf, slot } = chat;
    slot.classList.toggle("helping", holders.length > 0);
    if (holders.length === 0) {
      setText(words, "");
      return node.remove();
    }
    sentence = say(holders.length > 1 ? "grant.barMany" : "grant.bar", { name: holders.map(nameOf).join(", ") });
    node.setAttribute("aria-label", sentence);
    setText(stopButton, say("grant.stop"));
    if (node.parentNode) return setText(words, sentence);
    slot.prepend(node);
    // A screen reader announces only what changes in a region that it already knows.
    setTimeout(() => setText(words, sentence), 50);
  };
}

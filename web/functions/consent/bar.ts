// Says who may use the page, for as long as anyone may.

import type { Author } from "../../widget/protocol";
import { button, element, setText } from "../../widget/ui/dom";
import { chat } from "./link";

type Helper = { author: Author; isWatching: boolean };

/** Returns what draws it for those who are helping. */
export function bar(stop: () => void) {
  const words = element("p", { role: "status" });
  const stopButton = button({}, stop);
  const node = element("section", "help-bar", words, stopButton);
  let sentence = "";

  return (holders: Helper[]) => {
    if (!chat) return;
    const { say, nameOf, slot } = chat;
    slot.classList.toggle("helping", holders.length > 0);
    if (holders.length === 0) {
      setText(words, "");
      return node.remove();
    }
    const tell = (about: "view" | "grant") => {
      const those = holders.filter(({ isWatching }) => isWatching === (about === "view"));
      const name = those.map(({ author }) => nameOf(author)).join(", ");
      return those.length > 0 ? say(those.length > 1 ? `${about}.barMany` : `${about}.bar`, { name }) : [];
    };
    sentence = [tell("view"), tell("grant")].flat().join(" · ");
    node.setAttribute("aria-label", sentence);
    setText(stopButton, say("grant.stop"));
    if (node.parentNode) return setText(words, sentence);
    slot.prepend(node);
    // A screen reader announces only what changes in a region that it already knows.
    setTimeout(() => setText(words, sentence), 50);
  };
}

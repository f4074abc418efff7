// The second script: the chat itself. It goes on from where the first has got to, as `contract.ts` lays down.

import { catchUp, perform } from "./actions";
import { Chat } from "./chat";
import type { TakeOver } from "./contract";
import { inheritEarlierPages } from "./earlier-pages";
import { toJson } from "./text";
import { mount } from "./ui/mount";
// Here, it ends up after all the code, which compresses better for not being split by it.
import css from "./ui/styles/index.css?inline";

export const takeOver: TakeOver = (first) => {
  const chat = new Chat(first);
  catchUp(chat, first);
  // The visitor may have turned to something else during the wait.
  chat.wantsFocus &&= [first.focused, document.body].includes(document.activeElement);
  let draw: ReturnType<typeof mount>;
  let drawn: string;

  return {
    act(action) {
      // A tab that was closed since this page loaded may have left something, which must not outlast the reset.
      if (action[0] === "reset") inheritEarlierPages(chat, first.site);
      perform(chat, action);
    },
    unsent: () => chat.session.outbox.waiting().length,
    draw(setup) {
      if (toJson(setup) === drawn) return;
      drawn = toJson(setup);
      draw ??= mount(chat, first.takeLauncher(), css, first.registry.companion);
      draw(setup);
      chat.session.sync();
    },
  };
};

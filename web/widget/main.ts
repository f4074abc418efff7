// The second script: the chat itself. It goes on from where the first has got to, as `contract.ts` lays down.

import { Chat } from "./chat";
import type { Action, FirstScript, TakeOver } from "./contract";
import { inheritEarlierPages } from "./earlier-pages";
import { tellThrough } from "./events";
import { toJson } from "./text";
import { mount } from "./ui/mount";

function press(chat: Chat, key: string) {
  if (key === "Backspace") chat.typed(chat.draft.replace(/.$/su, ""));
  else if (key !== "Enter") chat.typed(chat.draft + key);
  else chat.sendDraft();
}

function perform(chat: Chat, action: Action) {
  switch (action[0]) {
    case "open":
      return chat.setOpen(action[1], action[2]);
    case "key":
      return press(chat, action[1]);
    case "message":
      return chat.sendMessage(action[2], [], action[1]);
    case "event":
      return chat.sendEvent(action[2], action[3], action[1]);
    case "user":
      return chat.setUserToken(action[1], action[2]);
    case "data":
      return chat.session.setUserData(action[1]);
    case "launcher":
      chat.launcher = action[1];
      return chat.changed();
    case "test":
      return chat.setTest(action[1]);
    case "reset":
      return chat.reset();
    case "back":
      return chat.comeBack();
  }
}

/** Replays the actions and starts the chat, without telling the page again what it has heard. */
function catchUp(chat: Chat, { site, actions, emit, warn }: FirstScript) {
  tellThrough((name, ...payload) => name.startsWith("chat:") || emit(name, ...payload), warn);
  inheritEarlierPages(chat, site);
  for (const action of actions) perform(chat, action);
  chat.start();
  tellThrough(emit, warn);
  const heardOpen = actions.findLast((action) => action[0] === "open")?.[1] ?? false;
  if (chat.open !== heardOpen) emit(chat.open ? "chat:opened" : "chat:closed");
}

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
      draw ??= mount(chat, first.takeLauncher());
      draw(setup);
      chat.session.sync();
    },
  };
};

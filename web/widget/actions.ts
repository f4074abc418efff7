// Carries out what the page and the visitor did through the first script.

import type { Chat } from "./chat";
import type { Action, FirstScript } from "./contract";
import { inheritEarlierPages } from "./earlier-pages";
import { tellThrough } from "./events";

function press(chat: Chat, key: string) {
  if (key === "Backspace") chat.typed(chat.draft.replace(/.$/su, ""));
  else if (key !== "Enter") chat.typed(chat.draft + key);
  else chat.sendDraft();
}

export function perform(chat: Chat, action: Action) {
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
export function catchUp(chat: Chat, { site, actions, emit, warn }: FirstScript) {
  tellThrough((name, ...payload) => name.startsWith("chat:") || emit(name, ...payload), warn);
  inheritEarlierPages(chat, site);
  for (const action of actions) perform(chat, action);
  chat.start();
  tellThrough(emit, warn);
  const heardOpen = actions.findLast((action) => action[0] === "open")?.[1] ?? false;
  if (chat.open !== heardOpen) emit(chat.open ? "chat:opened" : "chat:closed");
}

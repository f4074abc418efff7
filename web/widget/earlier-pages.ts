// What this tab's earlier pages left with the first script, because they were gone before the second had loaded.

import type { Chat } from "./chat";
import { type Action, storageKeys } from "./contract";
import type { Outgoing } from "./outbox";
import { load, save } from "./storage";
import { storedKeys } from "./stored-keys";

function inherit(chat: Chat, actions: Action[]) {
  let user: string | undefined;
  let unsent: Outgoing[] = [];
  for (const action of actions) {
    if (action[0] === "open") chat.setOpen(action[1]);
    if (action[0] === "message")
      unsent.push({ type: "message", client_id: action[1], text: action[2], attachments: [] });
    if (action[0] === "event") unsent.push({ type: "event", client_id: action[1], name: action[2], data: action[3] });
    if (action[0] === "test") unsent = [];
    if (action[0] === "user") {
      const next = action[1] ?? undefined;
      if (user !== undefined && user !== next) chat.inherit(user, unsent.splice(0));
      user = next;
    }
  }
  chat.inherit(user, unsent);
}

export function inheritEarlierPages(chat: Chat, site: string) {
  for (const key of storedKeys("sessionStorage", storageKeys(site).early).sort()) {
    const json = load("sessionStorage", key);
    save("sessionStorage", key);
    try {
      inherit(chat, JSON.parse(json ?? ""));
    } catch {
      // The page's own scripts can write here too.
    }
  }
}

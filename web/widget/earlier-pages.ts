// What earlier pages left with the first script, because they were gone before the second had loaded.

import type { Chat } from "./chat";
import { type Action, earlyKeyOf } from "./contract";
import type { Outgoing } from "./kept";
import { load, save } from "./storage";
import { storedKeys } from "./stored-keys";

function inherit(chat: Chat, actions: Action[], ofThisTab: boolean) {
  let user: string | undefined;
  const unsent: Outgoing[] = [];
  for (const action of actions) {
    if (action[0] === "open" && ofThisTab) chat.setOpen(action[1]);
    if (action[0] === "message")
      unsent.push({ type: "message", client_id: action[1], text: action[2], attachments: [] });
    if (action[0] === "event") unsent.push({ type: "event", client_id: action[1], name: action[2], data: action[3] });
    if (action[0] === "user") {
      const next = action[1] ?? undefined;
      if (user !== undefined && user !== next) chat.inherit(user, unsent.splice(0));
      user = next;
    }
  }
  chat.inherit(user, unsent);
}

export function inheritEarlierPages(chat: Chat, site: string) {
  for (const area of ["localStorage", "sessionStorage"] as const) {
    for (const key of storedKeys(area, earlyKeyOf(site)).sort()) {
      const json = load(area, key);
      // Nothing that was meant for a test may reach the browser's own conversation, nor the reverse.
      if (chat.identity.test && area === "localStorage") continue;
      save(area, key);
      try {
        if (!chat.identity.test) inherit(chat, JSON.parse(json ?? ""), area === "sessionStorage");
      } catch {
        // The page's own scripts can write here too.
      }
    }
  }
}

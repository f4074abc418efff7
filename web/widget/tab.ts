// How the last page of this tab left the chat.

import { personOf } from "./identity";
import type { Kept, Outgoing } from "./kept";
import { load, parse, save } from "./storage";

type State = { open?: boolean; person?: string };
/** Release 0.2 kept what was typed here too. */
type Typed = { user?: string; draft?: string; unsent?: Outgoing[] };

export class Tab {
  #key;

  constructor(site: string) {
    this.#key = `pagehand:${site}:tab`;
  }

  load(): State & Typed {
    return { ...parse<State & Typed>(load("sessionStorage", this.#key)) };
  }

  /** Without a state, forgets it. */
  save(state?: State) {
    save("sessionStorage", this.#key, state && JSON.stringify(state));
  }

  moveTypedTo(kept: Kept) {
    const { user, draft, unsent, open } = this.load();
    if (!unsent) return;
    const person = personOf(user);
    if (draft) kept.leaveFor(person, "draft", draft);
    for (const frame of unsent) kept.leaveFor(person, `unsent:${frame.client_id}`, { frame });
    this.save({ open });
  }
}

// Passes things from one page of a tab to the next, and to no other tab.
//
// A browser copies sessionStorage into a tab that is duplicated or opened by a script. So a page marks what it has as
// taken until it goes, and in a copy that mark stays for good.

import { load, save } from "../../widget/storage";

type Stored<T> = T & { isTaken?: boolean };

export class TabStore<T extends { id: string; expiresAt: number }> {
  #key;
  #written = new Set<string>();

  constructor(key: string) {
    this.#key = key;
  }

  /** What an earlier page has left, and this one does not have yet. */
  left(): T[] {
    return this.#read().filter(({ id, isTaken }) => !isTaken && !this.#written.has(id));
  }

  /** Replaces all that this page has written. */
  keep(items: T[]) {
    this.#write(items, true);
  }

  /** For the next page. */
  leave(items: T[]) {
    this.#write(items, false);
    this.#written.clear();
  }

  #write(items: T[], isTaken: boolean) {
    const ids = new Set(items.map(({ id }) => id));
    const others = this.#read().filter(({ id }) => !ids.has(id) && !this.#written.has(id));
    const all = [...others, ...items.map((item) => ({ ...item, isTaken }))];
    save("sessionStorage", this.#key, all.length > 0 ? JSON.stringify(all) : undefined);
    this.#written = ids;
  }

  #read(): Stored<T>[] {
    try {
      const all: Stored<T>[] = JSON.parse(load("sessionStorage", this.#key) ?? "[]");
      return all.filter(({ expiresAt }) => expiresAt > Date.now());
    } catch {
      return [];
    }
  }
}

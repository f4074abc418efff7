// What a person has typed and the server does not have yet. Only pages that speak for that person see it.
//
// Each thing has a key of its own in storage, so two tabs never undo each other's changes. Every tab follows those keys.

import type { Unrated } from "../extras/contract";
import { Blobs } from "./blobs";
import { ANONYMOUS, TESTER } from "./identity";
import type { Attachment, Frame } from "./protocol";
import { load, parse, save } from "./storage";
import { storedKeys } from "./stored-keys";

const KEPT_MS = 7 * 86_400_000;

/** `blob` is the id of the file's contents. */
export type Upload = Readonly<{ blob: string; name: string; attachment?: Attachment }>;
/** With whole attachments, to show while it is unsent, and to upload anew if need be. */
export type Message = Omit<Frame<"message">, "attachments"> & { attachments: (Attachment & { blob?: string })[] };
export type Outgoing = Message | Frame<"event">;
export type Unsent = Readonly<{ frame: Outgoing; failed?: boolean }>;

type Lists = { file: Upload; unsent: Unsent; rating: Unrated };
type Things = { [List in keyof Lists as `${List}:${string}`]: Lists[List] } & {
  draft: string;
  /** Send was pressed and waits for the uploads. The message will have this id, whichever tab makes it. */
  sendAs: string;
  /** What is in the field for an e-mail address. */
  address: string;
  email: Frame<"email">;
  read: { conversation: string; seq: number };
};
type Item = { value: unknown; order: number; until: number };

export class Kept {
  person = ANONYMOUS;
  readonly blobs;
  /** Until then all stays in memory. */
  isStoring = false;
  #prefix;
  /** By key. */
  #items = new Map<string, Item>();
  #lastOrder = 0;

  /** `changedElsewhere` gets the value that another tab has removed, if that is what it did. */
  constructor(site: string, changedElsewhere: (removed?: unknown) => void) {
    this.#prefix = `pagehand:${site}:kept`;
    this.blobs = new Blobs(`pagehand:${site}`);
    addEventListener("storage", ({ key }) => {
      if (!key || !(key.startsWith(this.#key("")) || this.#items.has(key))) return;
      const before = this.#items.get(key);
      this.#items.delete(key);
      this.#read(key);
      changedElsewhere(this.#items.has(key) ? undefined : before?.value);
    });
  }

  /** Turns to what is stored for that person. */
  open(person: string) {
    this.person = person;
    this.#items.clear();
    for (const key of storedKeys(this.#area(), this.#prefix)) this.#read(key);
  }

  /** An anonymous visitor who signs in is still the same person, so they bring their things along. */
  signIn(person: string) {
    const [draft, own] = [this.get("draft"), this.#key("")];
    const brought = [...this.#items].filter(([key]) => key.startsWith(own));
    for (const [key] of brought) this.#write(key);
    this.open(person);
    const earlier = this.get("draft");
    for (const [key, item] of brought) {
      // It takes another press of Save to have a user's replies mailed to an address.
      if (key !== `${own}email`) this.#write(this.#key(key.slice(own.length)), item);
    }
    if (!earlier || !brought.length) return;
    this.set("sendAs");
    if (draft && draft !== earlier) this.set("draft", `${earlier}\n${draft}`);
  }

  get<Name extends keyof Things>(name: Name) {
    return this.#items.get(this.#key(name))?.value as Things[Name] | undefined;
  }

  /** In the order in which they were first set. */
  list<List extends keyof Lists>(list: List) {
    const items = [...this.#items].flatMap(([key, item]) => (key.includes(`:${list}:`) ? item : []));
    return items.sort((a, b) => a.order - b.order).map(({ value }) => value as Lists[List]);
  }

  /** Without a value, or with an empty text, removes it. */
  set<Name extends keyof Things>(name: Name, value?: Things[Name]) {
    const key = this.#key(name);
    this.#write(key, value ? this.#item(value, this.#items.get(key)?.order) : undefined);
  }

  /** Stores it for that person's pages, and not for this one. */
  leaveFor<Name extends keyof Things>(person: string, name: Name, value: Things[Name]) {
    save("localStorage", this.#key(name, person), JSON.stringify(this.#item(value)));
  }

  /** Moves it to that person, whose pages will deal with it. This one goes on listing it until they have. */
  handTo(person: string, name: keyof Things) {
    const item = this.#items.get(this.#key(name));
    if (!item) return;
    this.#write(this.#key(name));
    this.#write(this.#key(name, person), item);
  }

  /** Also puts back what a handler may have cleared. */
  store() {
    this.isStoring = true;
    for (const [key, item] of this.#items) this.#write(key, item);
  }

  /** Stores nothing more, until `store` is called. With `everyone`, also deletes all that is stored. */
  close(everyone: boolean) {
    this.isStoring = false;
    this.#items.clear();
    if (!everyone) return;
    for (const key of storedKeys(this.#area(), this.#prefix)) save(this.#area(), key);
    if (this.person !== TESTER) this.blobs.clear();
  }

  /** A test belongs to one tab. */
  #area() {
    return this.person === TESTER ? "sessionStorage" : "localStorage";
  }

  #key(name: string, person = this.person) {
    return `${this.#prefix}:${person}:${name}`;
  }

  #item(value: unknown, order?: number): Item {
    this.#lastOrder = Math.max(Date.now(), this.#lastOrder + 1);
    return { value, order: order ?? this.#lastOrder, until: Date.now() + KEPT_MS };
  }

  /** Takes the item if it is this person's. Whoever's it is, deletes it if it is too old or cannot be read. */
  #read(key: string) {
    const json = load(this.#area(), key);
    if (!json) return;
    const item = parse<Item>(json);
    if (!item || !(item.until > Date.now())) {
      save(this.#area(), key);
      this.#dropBlobsOf(json);
    } else if (key.startsWith(this.#key(""))) {
      this.#items.set(key, item);
      this.#lastOrder = Math.max(this.#lastOrder, item.order);
      this.isStoring = true;
    }
  }

  #write(key: string, item?: Item) {
    const before = this.#items.get(key);
    if (item) this.#items.set(key, item);
    else this.#items.delete(key);
    if (this.isStoring) save(this.#area(), key, item && JSON.stringify(item));
    if (before && !item) this.#dropBlobsOf(JSON.stringify(before));
  }

  /** Unless another item names them by then, as a message does the files of its draft. */
  #dropBlobsOf(json: string) {
    if (!json.includes('"blob":')) return;
    this.blobs.keepOnly((id) => {
      const stored = storedKeys("localStorage", this.#prefix).map((key) => load("localStorage", key));
      return JSON.stringify([stored, [...this.#items.values()]]).includes(id);
    });
  }
}

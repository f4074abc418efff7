// All that passes between the first script (`first/`, built as widget.js) and the second (`main.ts`, built as chat.js).
//
// A page can stay open through many deploys and only then fetch chat.js, so the second script must work with every
// first script that was ever released. Add to this file, make what you add optional, and change nothing that is in it.
// `tests/browser/widget/deploys.spec.ts` runs the released first scripts against today's server. The reverse needs no
// care, since the address of chat.js carries its fingerprint.
//
// Besides these types, a first script relies on:
// - The `color` and `language` of the setup, `/widget/unread`, and a farewell beacon that resets the session.
// - The three keys below. Any key that begins like the token's is a reason to load the second script.
// - The message "reset" on the BroadcastChannel, and the IndexedDB database, that are named like the token's key.

import type english from "../../src/languages/en.json";
import type { Author, CallerKind, Declarations, FromPage, Invocation, Setup, ToPage } from "./protocol";

/** In localStorage: the browser's token. */
export const tokenKeyOf = (site: string) => `pagehand:${site}`;
/** In sessionStorage: a test link's secret. */
export const testKeyOf = (site: string) => `pagehand:${site}:test`;
/**
 * In sessionStorage, followed by a colon and a time: the actions of a page that the second script never reached, as
 * JSON. A `user` action there holds the JWT's subject, and `data` is left out. If something is unsent, localStorage has
 * a copy, which outlasts the tab.
 */
export const earlyKeyOf = (site: string) => `pagehand:${site}:early`;

export type LauncherPosition = "left" | "right" | "hidden";

/** What the page or the visitor did, already checked. `data` is JSON text. */
export type Action =
  | [name: "open", open: boolean, takeFocus?: boolean]
  /** Typed while the input was on its way: one character, "Enter" or "Backspace". */
  | [name: "key", key: string]
  | [name: "message", id: string, text: string]
  | [name: "event", id: string, name: string, data: string]
  /** `isEarly`: the browser had stored nothing yet, so what another tab has written since is not this user's. */
  | [name: "user", jwt?: string, isEarly?: boolean]
  | [name: "data", data: string]
  | [name: "launcher", position: LauncherPosition]
  | [name: "test", secret: string]
  /** The page came back from the back/forward cache. Only ever among `FirstScript.actions`. */
  | [name: "back"]
  | [name: "reset"];

export type Events = {
  ready: [];
  "chat:opened": [];
  "chat:closed": [];
  message: [{ text: string; author: Author; createdAt: string }];
  unread: [number];
  call: [{ id: string; name: string; arguments: unknown; caller: CallerKind; status: "ok" | "error" }];
  "token:expired": [];
};

export type Emit = <Name extends keyof Events>(name: Name, ...payload: Events[Name]) => void;

export type Handler = (args: unknown, context: { callId: string; caller: CallerKind; signal: AbortSignal }) => unknown;

export type Callable = {
  manifest: { confirm?: boolean };
  handler: Handler;
  /** What to ask the visitor: a sentence, or a function of the arguments that makes one. */
  confirm: unknown;
};

/**
 * What the second script lends to the ready-made functions, which ask the visitor and show who is helping by themselves.
 *
 * `slot` has the class `help`, and comes before `.panel`, in which a running call is `.pending`. It inherits `--accent`,
 * `--on-accent`, `--raised`, `--text` and `--muted`. Its listeners get copies of events, which have the `original`.
 */
export type ChatLink = [
  /** Does nothing while offline. A frame that is still queued under the same key gives way. */
  send: (frame: FromPage, key: string) => void,
  msLeft: (invocation: Invocation) => number,
  say: (key: keyof typeof english, values?: Record<string, string>) => string,
  nameOf: (author: Author) => string,
  slot: HTMLElement,
  /** Changes with the user, and at a reset. Undefined while the page may yet name its user. */
  visitor: string | undefined,
];

export type Companion = {
  /** Each frame from the server, before the chat acts on it. */
  hear(frame: ToPage): void;
  /** At each change, from when the chat is drawn. */
  see(...link: ChatLink): void;
};

export type Functions = {
  /** Set by functions.js, before the second script takes over. */
  companion?: Companion;
  /** Called once for all the changes of one tick. */
  onChange(): void;
  /** The same object until something in it changes. */
  declarations(): Declarations;
  /** The function, unless its manifest has changed since that version. */
  find(name: string, version: number): Callable | undefined;
};

/**
 * `host` has an open shadow root, which holds `root`, which holds `launcher`. The first script goes on setting the
 * root's `lang`, `dir`, `--accent` and `--on-accent`.
 */
export type LauncherNodes = { host: HTMLElement; root: HTMLElement; launcher: HTMLButtonElement };

export type FirstScript = {
  server: URL;
  site: string;
  registry: Functions;
  emit: Emit;
  /** Says each thing once, in the browser console. */
  warn(message: string): void;
  /** Whether replies wait for that user. Never rejects. */
  hasUnread(server: URL, site: string, jwt: string): Promise<boolean>;
  /** This page's actions since its last reset, in order. Their `chat:opened` and `chat:closed` have been emitted. */
  actions: Action[];
  /** What had the focus at the last of those that opened the chat. */
  focused?: Element | null;
  /** Empties the launcher and lets go of it. The nodes stay, so that neither the focus nor a press is lost. */
  takeLauncher(): LauncherNodes;
};

export type SecondScript = {
  act(action: Action): void;
  /** How many messages and events are waiting. */
  unsent(): number;
  /** The first setup may be an earlier release's. A fresh one then follows. */
  draw(setup: Setup): void;
};

/** What chat.js exports as `takeOver`. It is called once, when the page is parsed and shown. */
export type TakeOver = (first: FirstScript) => SecondScript;

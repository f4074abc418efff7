// Stands in for the chat until the second script is here. It keeps the actions for that script, and does at once only
// what cannot wait, because the page may be gone before then.

import { type Action, earlyKeyOf, type LauncherPosition, testKeyOf, tokenKeyOf } from "../contract";
import { subjectOf } from "../identity";
import { PROTOCOL_VERSION } from "../protocol";
import { load, save } from "../storage";
import { storedKeys } from "../stored-keys";
import { toJson } from "../text";
import { emit } from "./listeners";
import { hasUnread } from "./unread";

export type StandIn = ReturnType<typeof standIn>;

export function standIn(server: URL, site: string, changed: () => void) {
  const tokenKey = tokenKeyOf(site);
  const testKey = testKeyOf(site);
  const earlyKey = `${earlyKeyOf(site)}:${performance.timeOrigin}`;
  const test = () => load("sessionStorage", testKey);
  let userToken: string | undefined;
  let used = false;
  let resets: BroadcastChannel | undefined;
  try {
    resets = new BroadcastChannel(tokenKey);
    resets.onmessage = ({ data }) => data === "reset" && !test() && forget();
  } catch {
    // Denied along with storage, so tabs share no visitor.
  }
  // Another tab has begun to chat. Before it has its token, this one would connect as a second visitor.
  addEventListener("storage", ({ key }) => key === tokenKey && changed());

  const chat = {
    actions: [] as Action[],
    open: false,
    position: "right" as LauncherPosition,
    focused: null as Element | null,
    act,
    unsent: () => chat.actions.filter(([name]) => name === "message" || name === "event").length,
    /** Whether the visitor has used the chat, here or on another page. Until then nothing is stored. */
    isNeeded: () => used || storedKeys("localStorage", tokenKey)[0] || storedKeys("sessionStorage", tokenKey)[0],
    retire() {
      resets?.close();
      save("sessionStorage", earlyKey);
      save("localStorage", earlyKey);
    },
  };

  function act(action: Action) {
    const [name, value] = action;
    if (name === "reset") return reset();
    if (name === "user" && value !== userToken) {
      userToken = value;
      action[2] = !chat.isNeeded();
      if (value && action[2]) lookForReplies(value);
    }
    if (name === "launcher") chat.position = value;
    if (name === "test") save("sessionStorage", testKey, value);
    // A page may set it on every render.
    if (name === "data") chat.actions = chat.actions.filter(([name]) => name !== "data");
    if (name === "open" && value !== chat.open) {
      chat.open = value;
      chat.focused = document.activeElement;
      emit(value ? "chat:opened" : "chat:closed");
    }
    used ||= chat.open || name === "message" || name === "test";
    chat.actions.push(action);
    if (chat.isNeeded()) {
      const storable = chat.actions.filter(([name]) => name !== "data");
      const early = storable.map((action) => (action[0] === "user" ? ["user", subjectOf(action[1])] : action));
      save("sessionStorage", earlyKey, toJson(early));
      if (chat.unsent() && !test()) save("localStorage", earlyKey, toJson(early));
    }
    changed();
  }

  /** A user may have written from another browser, or before a reset. */
  async function lookForReplies(jwt: string) {
    if (!(await hasUnread(server, site, jwt))) return;
    used = true;
    changed();
  }

  /** Not left for the second script: by then, another tab may have stored the next visitor's token. */
  function reset() {
    const hello = {
      type: "hello",
      version: PROTOCOL_VERSION,
      site,
      token: load("localStorage", tokenKey),
      user_token: userToken,
      test: test(),
      page: "first",
      location: { url: "", title: "" },
      stamp: 0,
      declarations: { version: 0, functions: [] },
    };
    if (hello.token ?? hello.test) navigator.sendBeacon(`${server}widget/farewell`, toJson([hello, { type: "reset" }]));
    if (!hello.test) {
      for (const key of storedKeys("localStorage", tokenKey)) save("localStorage", key);
      try {
        resets?.postMessage("reset");
        indexedDB.deleteDatabase(tokenKey);
      } catch {
        // Where it is denied, it holds no files.
      }
    }
    forget();
  }

  function forget() {
    chat.actions = [["launcher", chat.position]];
    userToken = undefined;
    used = false;
    act(["open", false]);
    for (const key of storedKeys("sessionStorage", tokenKey)) if (key !== testKey) save("sessionStorage", key);
    save("localStorage", earlyKey);
  }

  return chat;
}

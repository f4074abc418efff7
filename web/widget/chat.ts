// The chat as the visitor and the site's code drive it: open or closed, what is sent, and when the page connects.

import { stopwatch } from "./clock";
import { emit } from "./events";
import { Identity, subjectOf } from "./identity";
import { takeLink } from "./link";
import type { Outgoing } from "./outbox";
import { watchPresence } from "./presence";
import type { Attachment } from "./protocol";
import { Registry } from "./registry";
import { Session } from "./session";
import { load, save } from "./storage";
import { randomId } from "./text";

const TYPING_EVERY_MS = 2_000;

export type LauncherPosition = "left" | "right" | "hidden";

/** What a full page load in the same tab carries over. */
type TabState = { open: boolean; user?: string; draft: string; files: Attachment[]; unsent: Outgoing[] };

function loadTabState(key: string): TabState | undefined {
  try {
    // Another release of the widget may have written it.
    return { open: false, draft: "", files: [], unsent: [], ...JSON.parse(load("sessionStorage", key) ?? "") };
  } catch {
    return undefined;
  }
}

function openChannel(name: string) {
  try {
    return new BroadcastChannel(name);
  } catch {
    // Denied along with storage. The server tells the tabs that are connected.
  }
}

export class Chat {
  readonly registry;
  readonly identity;
  readonly session;
  /** Called once for all the changes of one tick. */
  onChange = () => {};
  onLocale = () => {};
  /** From `set locale`. */
  locale?: string;
  open = false;
  /** Whether the next drawing should move the focus into the chat. */
  wantsFocus = false;
  launcher: LauncherPosition = "right";
  draft = "";
  unread = 0;
  #tabKey;
  /** Whether the page has opened or closed the chat, which outranks how the page before left it. */
  #openIsSet = false;
  /** Taken at once, before the page's router can change the address. */
  #link = takeLink();
  #resets;
  #inherited: { user?: string; unsent: Outgoing[] }[] = [];
  /** False until the page's own scripts have run, and while the page is in the back/forward cache. */
  #live = false;
  /** Whether the visitor has used the chat. Until then nothing is stored and no socket opens. */
  #engaged = false;
  #changePending = false;
  #sinceTypingMs = () => Infinity;

  constructor(server: URL, site: string, registry = new Registry()) {
    this.registry = registry;
    this.#tabKey = `pagehand:${site}:tab`;
    this.identity = new Identity(site);
    if (this.#link?.test) this.identity.setTest(this.#link.test);
    this.session = new Session(server, site, this.identity, this.registry, {
      changed: () => this.changed(),
      resend: () => this.#resend(),
      prompted: () => this.setOpen(true),
      forgotten: () => this.#forget(),
    });
    this.registry.onChange = () => this.session.sync();
    // Reaches the tabs that the server cannot: those offline, or without a socket.
    this.#resets = openChannel(`pagehand:${site}`);
    this.#resets?.addEventListener("message", () =>
      this.identity.test ? this.identity.forgetToken() : this.#forget(),
    );
  }

  /** Takes what an earlier page of this tab wrote under that JWT subject, and left before it had a chat. */
  inherit(user: string | undefined, unsent: Outgoing[]) {
    this.#inherited.push({ user, unsent });
  }

  start() {
    for (const { user, unsent } of this.#inherited.splice(0)) {
      if (user !== subjectOf(this.identity.userToken)) continue;
      for (const frame of unsent) this.session.outbox.add(frame);
      this.#engaged = true;
    }
    // Not earlier: the page's commands must have named the user.
    if (!this.#link?.test) this.#restoreTab();
    this.#live = true;
    if (this.#link) this.setOpen(true);
    // A link to the page that is already showing loads nothing.
    addEventListener("hashchange", () => {
      const link = takeLink();
      if (link?.test) this.setTest(link.test);
      if (link) this.setOpen(true);
    });
    watchPresence(
      () => {
        this.session.send({ type: "focus" });
        this.#connect();
      },
      () => this.session.sync(),
    );
    document.addEventListener("visibilitychange", () => document.hidden || this.#connect());
    addEventListener("online", () => this.#connect());
    addEventListener("pagehide", () => this.#hide());
    addEventListener("pageshow", ({ persisted }) => {
      if (persisted) this.#restoreTab();
      this.#live = true;
      this.#connect();
    });
    this.#connect();
  }

  setOpen(open: boolean, takeFocus = false) {
    this.#openIsSet = true;
    if (open === this.open) return;
    this.open = open;
    this.wantsFocus = open && takeFocus;
    this.#engaged ||= open;
    if (open) this.session.send({ type: "open" });
    emit(open ? "chat:opened" : "chat:closed");
    this.#connect();
  }

  setLocale(locale?: string) {
    if (locale === this.locale) return;
    this.locale = locale;
    this.onLocale();
  }

  sendDraft() {
    const { files } = this.session;
    this.sendMessage(this.draft.trim(), files.uploaded());
    this.draft = "";
    files.uploads = [];
  }

  sendMessage(text: string, attachments: Attachment[] = [], client_id = randomId()) {
    this.session.outbox.add({ type: "message", client_id, text, attachments });
    if (this.session.isShut()) this.session.outbox.failAll();
    this.#sinceTypingMs = () => Infinity;
    this.#engaged = true;
    this.#connect();
  }

  /** Opens no socket: the event waits until the visitor uses the chat. */
  sendEvent(name: string, data: string, client_id = randomId()) {
    this.session.outbox.add({ type: "event", client_id, name, data });
  }

  typed(draft: string) {
    this.draft = draft;
    if (draft && this.#sinceTypingMs() >= TYPING_EVERY_MS) {
      this.#sinceTypingMs = stopwatch();
      this.session.send({ type: "typing" });
    }
    this.changed();
  }

  setUserToken(jwt?: string) {
    const before = subjectOf(this.identity.userToken);
    if (this.identity.test || subjectOf(jwt) === before) return this.session.refreshUserToken(jwt);
    this.session.leave({ type: "bye" });
    // An anonymous visitor who signs in is still the same person.
    if (before !== undefined) this.#clear();
    this.identity.userToken = jwt;
    this.session.files.uploadAgain();
    this.#connect();
  }

  reset() {
    this.session.revoke();
    if (!this.identity.test) this.#resets?.postMessage("reset");
    this.#forget();
  }

  /** Without a secret, ends the test. */
  setTest(secret?: string) {
    this.session.leave({ type: "bye" });
    this.identity.setTest(secret);
    this.#startOver();
  }

  changed() {
    if (this.#changePending) return;
    this.#changePending = true;
    queueMicrotask(() => {
      this.#changePending = false;
      this.#countUnread();
      // `pagehide` can come after the next page has started, and a discarded tab gets none.
      this.#saveTab();
      this.onChange();
    });
  }

  #connect() {
    this.#engaged ||= Boolean(this.identity.token() ?? this.identity.test);
    if (this.#live && this.#engaged) this.session.connect();
    this.changed();
  }

  #resend() {
    const seq = this.session.thread.readSeq();
    if (this.open) this.session.send({ type: "open" });
    if (seq) this.session.send({ type: "read", seq });
  }

  #countUnread() {
    const { thread } = this.session;
    const seq = thread.unread().reduce((latest, entry) => Math.max(latest, entry.seq), 0);
    if (seq && thread.cursor && this.open && !document.hidden) {
      thread.markRead(thread.cursor.conversation, seq);
      this.session.send({ type: "read", seq });
    }
    const unread = thread.unread().length;
    if (unread !== this.unread) emit("unread", unread);
    this.unread = unread;
  }

  #hide() {
    const { session } = this;
    if (session.calls.anyRan) this.identity.restore();
    this.#saveTab();
    this.#live = this.#openIsSet = false;
    session.unload();
  }

  #forget() {
    this.session.leave({ type: "bye" });
    this.identity.forget();
    this.#startOver();
  }

  #startOver() {
    this.#clear();
    this.#engaged = false;
    this.setOpen(false);
    save("sessionStorage", this.#tabKey);
    this.#connect();
  }

  #clear() {
    this.session.thread.clear();
    this.session.outbox.clear();
    this.session.files.uploads = [];
    this.session.setEmail();
    this.identity.userData = undefined;
    this.draft = "";
  }

  #saveTab() {
    if (!this.#live || !this.#engaged) return;
    const state: TabState = {
      open: this.open,
      user: subjectOf(this.identity.userToken),
      draft: this.draft,
      files: this.session.files.uploaded(),
      unsent: this.session.outbox.waiting(),
    };
    save("sessionStorage", this.#tabKey, JSON.stringify(state));
  }

  #restoreTab() {
    const state = loadTabState(this.#tabKey);
    if (!state) return;
    const { open, user, draft, files, unsent } = state;
    if (user === subjectOf(this.identity.userToken)) {
      this.draft = draft;
      this.session.files.uploads = files.map((attachment) => ({ name: attachment.name, attachment }));
      for (const frame of unsent) this.session.outbox.add(frame);
      this.#engaged ||= unsent.length > 0;
    }
    if (!this.#openIsSet) this.setOpen(open);
  }
}

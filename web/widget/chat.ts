// The chat as the visitor and the site's code drive it: open or closed, what is sent, and when the page connects.

import { stopwatch } from "./clock";
import type { FirstScript, LauncherPosition } from "./contract";
import { Draft } from "./draft";
import { emit } from "./events";
import { ANONYMOUS, Identity, personOf, subjectOf } from "./identity";
import { Kept, type Message, type Outgoing, type Unsent } from "./kept";
import { watchPresence } from "./presence";
import { Session } from "./session";
import { Tab } from "./tab";
import { randomId } from "./text";

const TYPING_EVERY_MS = 2_000;
/** How long a page may take to name the user that the page before it had. */
const USER_WAIT_MS = 2_000;

function openChannel(name: string) {
  try {
    return new BroadcastChannel(name);
  } catch {
    // Denied along with storage. The server tells the tabs that are connected.
  }
}

export class Chat {
  readonly identity;
  readonly kept;
  readonly session;
  readonly next;
  /** Called once for all the changes of one tick. */
  onChange = () => {};
  open = false;
  /** Whether the next drawing should move the focus into the chat. */
  wantsFocus = false;
  launcher: LauncherPosition = "right";
  /** Whether the end of the thread is in view, when the chat is open. */
  isAtEnd = true;
  unread = 0;
  #tab;
  #hasUnread;
  /** Whether the page has opened or closed the chat, which outranks how the page before left it. */
  #openIsSet = false;
  #resets;
  /** While it runs the page does not connect, so that no anonymous conversation begins for a user. */
  #userWait?: number;
  /** The user who took this anonymous page's thread by signing in from another tab. What is sent here goes to them. */
  #elsewhere?: string;
  /** False until the page's own scripts have run, and while the page is in the back/forward cache. */
  #live = false;
  /** Whether the visitor has used the chat. Until then nothing is stored and no socket opens. */
  #engaged = false;
  #changePending = false;
  #sinceTypingMs = () => Infinity;

  constructor({ server, site, registry, hasUnread }: FirstScript) {
    this.#tab = new Tab(site);
    this.#hasUnread = (jwt: string) => hasUnread(server, site, jwt);
    this.identity = new Identity(site);
    this.kept = new Kept(site, (removed) => {
      this.session.outbox.follow(removed as Partial<Unsent>);
      this.changed();
    });
    this.session = new Session(server, site, this.identity, this.kept, registry, {
      changed: () => this.changed(),
      resend: () => this.open && this.session.send({ type: "open" }),
      prompted: () => this.setOpen(true),
      forgotten: () => this.#forget(),
      displaced: (user) => {
        this.#elsewhere = user;
      },
    });
    this.next = new Draft(this.kept, this.session.files, (...message) => this.sendMessage(...message));
    if (!this.identity.test) this.#tab.moveTypedTo(this.kept);
    this.kept.open(this.identity.person());
    registry.onChange = () => this.session.sync();
    // Reaches the tabs that the server cannot: those offline, or without a socket.
    this.#resets = openChannel(`pagehand:${site}`);
    this.#resets?.addEventListener("message", () =>
      this.identity.test ? this.identity.forgetToken() : this.#forget(),
    );
  }

  get draft() {
    return this.next.text();
  }

  /** As `ChatLink` describes it. */
  visitor() {
    const { identity } = this;
    if (!this.#userWait) return identity.person() + identity.token()?.slice(-8) + this.session.isShut();
  }

  /** Takes what an earlier page of this tab wrote under that JWT subject, and left before it had a chat. */
  inherit(user: string | undefined, unsent: Outgoing[]) {
    for (const frame of unsent) this.kept.leaveFor(personOf(user), `unsent:${frame.client_id}`, { frame });
    this.kept.open(this.identity.person());
  }

  start() {
    const { identity } = this;
    if (identity.person() === ANONYMOUS && identity.lastUser()) {
      this.#userWait = setTimeout(() => this.setUserToken(), USER_WAIT_MS);
    }
    // Not earlier: the page's commands must have named the user.
    this.#restoreTab();
    this.#live = true;
    watchPresence(
      () => {
        this.session.send({ type: "focus" });
        // The tab that began an upload may have been closed.
        this.session.files.resume();
        this.#connect();
      },
      () => this.session.sync(),
    );
    document.addEventListener("visibilitychange", () => document.hidden || this.#connect());
    addEventListener("online", () => this.#connect());
    addEventListener("storage", () => {
      if (this.#elsewhere && this.#elsewhere !== identity.lastUser()) this.#turnTo(undefined);
    });
    addEventListener("pagehide", () => this.#hide());
    addEventListener("pageshow", ({ persisted }) => {
      if (persisted) this.comeBack();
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
    this.isAtEnd ||= open;
    if (open) this.session.send({ type: "open" });
    emit(open ? "chat:opened" : "chat:closed");
    this.#connect();
  }

  sendDraft() {
    this.next.submit();
    this.changed();
  }

  sendMessage(text: string, attachments: Message["attachments"] = [], client_id = randomId()) {
    this.session.outbox.add({ type: "message", client_id, text, attachments });
    if (this.session.isShut()) this.session.outbox.failAll();
    this.#sinceTypingMs = () => Infinity;
    this.#engaged = true;
    this.#connect();
  }

  /** Opens no socket: the event waits until the visitor uses the chat. */
  sendEvent(name: string, data: string, client_id: string) {
    this.session.outbox.add({ type: "event", client_id, name, data });
    this.changed();
  }

  typed(draft: string) {
    this.next.setText(draft);
    if (draft && this.#sinceTypingMs() >= TYPING_EVERY_MS) {
      this.#sinceTypingMs = stopwatch();
      this.session.send({ type: "typing" });
    }
    this.changed();
  }

  setUserToken(jwt?: string, isEarly?: boolean) {
    const { identity } = this;
    clearTimeout(this.#userWait);
    this.#userWait = undefined;
    if (identity.test || subjectOf(jwt) === subjectOf(identity.userToken)) this.session.refreshUserToken(jwt);
    else this.#turnTo(jwt, isEarly);
    if (!jwt && !this.#elsewhere) identity.noteUser();
    this.#connect();
  }

  reset() {
    this.session.revoke();
    if (!this.identity.test) this.#resets?.postMessage("reset");
    this.#forget(true);
  }

  /** Without a secret, ends the test. */
  setTest(secret?: string) {
    this.session.leave({ type: "bye" });
    this.kept.close(Boolean(this.identity.test));
    this.identity.setTest(secret);
    this.#startOver();
  }

  /** From the back/forward cache, with a user who may have signed out since. Only the page can say that they have not. */
  comeBack() {
    const { identity } = this;
    const { person } = this.#tab.load();
    const isOutdated = this.#engaged && !identity.test && identity.isOutdated();
    const isDoubtful = identity.claim() && (isOutdated || (person && person !== identity.person()));
    if (isOutdated) {
      identity.forgetToken();
      this.#engaged = false;
      this.kept.close(false);
      this.setOpen(false);
      this.#openIsSet = false;
    }
    if (isOutdated || isDoubtful) this.#turnTo(undefined);
    // Where storage is denied, memory is all there is.
    else if (person) this.kept.open(identity.person());
    this.#restoreTab();
    if (isDoubtful) emit("token:expired");
  }

  changed() {
    if (this.#changePending) return;
    this.#changePending = true;
    queueMicrotask(() => {
      this.#changePending = false;
      this.next.sendIfReady();
      this.#handOver();
      this.#countUnread();
      // `pagehide` can come after the next page has started, and a discarded tab gets none.
      this.#saveTab();
      this.onChange();
    });
  }

  /** Makes this page another person's. If it named them before the browser had chatted, they get no other tab's words. */
  #turnTo(jwt: string | undefined, isEarly = !this.identity.token()) {
    const { identity, kept, session } = this;
    const signsIn = jwt && !identity.userToken;
    session.leave({ type: "bye" });
    this.#elsewhere = undefined;
    identity.userToken = jwt;
    identity.isRefused = false;
    if (!signsIn) {
      identity.userData = undefined;
      session.clear();
    }
    if (signsIn && !(isEarly && identity.token())) kept.signIn(identity.person());
    else kept.open(identity.person());
    if (isEarly) session.countAsSignedIn();
    this.#connect();
    if (jwt && !this.#engaged) this.#connectIfAnswered(jwt);
  }

  /** A user may have written from another browser, or before a reset. */
  async #connectIfAnswered(jwt: string) {
    const person = this.identity.person();
    if (!(await this.#hasUnread(jwt)) || person !== this.identity.person()) return;
    this.#engaged = true;
    this.#connect();
  }

  #connect() {
    const { identity, kept } = this;
    this.#engaged ||= Boolean(identity.token() ?? identity.test) || kept.isStoring;
    if (this.#engaged && !kept.isStoring) kept.store();
    if (this.#live && this.#engaged && !this.#userWait && !this.#elsewhere) {
      if (identity.userToken) identity.noteUser();
      this.session.connect();
    }
    this.changed();
  }

  #handOver() {
    if (!this.#elsewhere) return;
    for (const { client_id } of this.session.outbox.waiting()) this.kept.handTo(this.#elsewhere, `unsent:${client_id}`);
  }

  #countUnread() {
    const { session } = this;
    const { thread } = session;
    const seq = thread.unread().reduce((latest, entry) => Math.max(latest, entry.seq), 0);
    // A window behind another is not hidden.
    const isSeen = this.open && this.isAtEnd && !document.hidden && document.hasFocus();
    if (seq && thread.cursor && isSeen) session.markRead(thread.cursor.conversation, seq);
    const unread = thread.unread().length;
    if (unread !== this.unread) emit("unread", unread);
    this.unread = unread;
  }

  #hide() {
    if (this.session.calls.anyRan) {
      this.identity.restore();
      this.kept.store();
      this.#saveTab();
    }
    this.#live = this.#openIsSet = false;
    this.session.unload();
  }

  /** A tab that only hears of a reset leaves storage alone, where the next visitor may have begun to write. */
  #forget(isOwnReset = false) {
    this.session.leave({ type: "bye" });
    this.kept.close(isOwnReset || !this.identity.isOutdated());
    this.identity.forget();
    this.#startOver();
  }

  #startOver() {
    this.session.clear();
    this.identity.userData = this.#elsewhere = undefined;
    this.identity.isRefused = false;
    this.kept.open(this.identity.person());
    this.#engaged = false;
    this.setOpen(false);
    this.#tab.save();
    this.#connect();
  }

  #saveTab() {
    if (this.#live && this.#engaged) this.#tab.save({ open: this.open, person: this.identity.person() });
  }

  #restoreTab() {
    const { open } = this.#tab.load();
    if (open !== undefined && !this.#openIsSet) this.setOpen(open);
  }
}

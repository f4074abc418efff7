// This page's standing with the server: says who and where it is, routes frames, and starts over for a new visitor.

import { type Answer, Calls } from "./calls";
import { stopwatch, takeStamp } from "./clock";
import { backOffMs, Connection } from "./connection";
import type { Functions } from "./contract";
import { emit, warn } from "./events";
import { Files } from "./files";
import type { Identity } from "./identity";
import type { Kept } from "./kept";
import { watchLeaving } from "./leaving";
import { Outbox, toFrame } from "./outbox";
import { currentLocation, focusedMsAgo } from "./presence";
import { type Declarations, type Frame, type FromPage, PROTOCOL_VERSION, type ToPage } from "./protocol";
import { notDeclared, randomId, toJson } from "./text";
import { Thread } from "./thread";

const LEAVING_MS = 3_000;

export type Status =
  | "idle"
  | "connecting"
  | "online"
  | "reconnecting"
  | "offline"
  | "elsewhere"
  | "expired"
  | "testExpired"
  | "unavailable";

type Owner = {
  changed(): void;
  /** The server may have missed what the owner sent. */
  resend(): void;
  prompted(): void;
  /** Another tab reset the session. */
  forgotten(): void;
  /** The thread went to a user who signed in from another tab. */
  displaced(user: string): void;
};

export class Session {
  status: Status = "idle";
  readonly thread = new Thread();
  readonly outbox;
  readonly calls;
  readonly files;
  emailRefused = false;
  #server;
  #site;
  #identity;
  #kept;
  #registry;
  #owner;
  #connection;
  #page = randomId();
  #sentDeclarations?: Declarations;
  #sentLocation?: string;
  #sentToken?: string;
  /** The token and user under which the thread on screen was read. */
  #reader?: string;
  /** The name under which the server last let this page in. */
  #welcomedAs?: string;
  #expectsHistory = false;
  /** The current one, as the server last named it. */
  #conversation?: string | null;
  #resendTimer?: number;
  /** Since the last ping. */
  #resends = 0;
  #sinceLeavingMs = () => Infinity;
  #announceLeaving = () => {
    this.#sinceLeavingMs = stopwatch();
    this.send({ type: "leaving" });
  };

  constructor(server: URL, site: string, identity: Identity, kept: Kept, registry: Functions, owner: Owner) {
    this.#server = server;
    this.#site = site;
    this.#identity = identity;
    this.#kept = kept;
    this.#registry = registry;
    this.#owner = owner;
    this.calls = new Calls(registry, (answer) => this.#sendAnswer(answer), owner.changed);
    this.files = new Files(server, kept, () => this.send({ type: "pass" }), owner.changed);
    this.outbox = new Outbox(kept, {
      send: (frame) => this.send(frame, frame.client_id),
      isInThread: (id) => this.thread.has(id),
      uploadAgain: (attachments) => this.files.uploadAgain(attachments),
      changed: owner.changed,
    });
    this.#connection = new Connection(new URL("socket", server).href.replace("http", "ws"), {
      hello: () => this.#hello(),
      receive: (frame) => this.#receive(frame),
      lost: () => this.#setStatus(navigator.onLine ? "reconnecting" : "offline"),
    });
    addEventListener("offline", () => this.#connection.doubt());
  }

  /** Connects, or hurries a connection that is waiting to try again. */
  connect() {
    if (this.status !== "idle") return this.#connection.wake();
    // Not earlier: in some browsers this listener keeps a page out of the back/forward cache.
    watchLeaving(this.#announceLeaving);
    this.#setStatus("connecting");
    this.#connection.open();
  }

  /** Whether the server has refused this page for good, so that nothing written would arrive. */
  isShut() {
    return this.status === "unavailable" || this.status === "testExpired";
  }

  send(frame: FromPage, key?: string) {
    this.#connection.send(frame, key);
  }

  /** Tells the server of any change to the page's functions or address. */
  sync() {
    if (!this.#connection.online) return;
    const declarations = this.#registry.declarations();
    const location = currentLocation();
    if (declarations !== this.#sentDeclarations) this.send({ type: "declare", ...declarations });
    if (toJson(location) !== this.#sentLocation) this.send({ type: "location", ...location });
    this.#sentDeclarations = declarations;
    this.#sentLocation = toJson(location);
  }

  setUserData(data?: string) {
    this.#identity.userData = data;
    if (data) this.send({ type: "user_data", data });
  }

  /** Without a frame, gives up on the last one. */
  setEmail(frame?: Frame<"email">) {
    this.#kept.set("email", frame);
    this.emailRefused = false;
    if (frame) this.send(frame);
    this.#owner.changed();
  }

  markRead(conversation: string, seq: number) {
    this.thread.markRead(conversation, seq);
    this.#kept.set("read", { conversation, seq });
    this.#sendRead();
  }

  /** Takes a fresh token for the same user. The socket that is open needs none, unless the last was refused. */
  refreshUserToken(jwt?: string) {
    const identity = this.#identity;
    if (jwt === identity.userToken) return;
    if (identity.isRefused) this.leave({ type: "bye" });
    identity.userToken = jwt;
    identity.isRefused = false;
    if (this.status === "expired") this.#connection.retry();
  }

  /** From now on a hello under this name only resumes, and takes nothing that the browser wrote anonymously. */
  countAsSignedIn() {
    this.#welcomedAs = this.#name();
  }

  /** Takes the thread off the screen. */
  clear() {
    this.thread.clear();
    this.outbox.forgetAccepted();
    this.#welcomedAs = undefined;
    this.emailRefused = false;
  }

  /** Ends this page id for good. Returns whether the server could be told. */
  leave(...last: FromPage[]) {
    const told = this.#connection.close(...last);
    this.calls.settleAll();
    this.#page = randomId();
    this.#sinceLeavingMs = () => Infinity;
    this.#setStatus("idle");
    return told;
  }

  /** Leaves as the document goes, with what it has yet to send. */
  unload() {
    if (this.status === "idle" || this.status === "elsewhere") return;
    // Some browsers give no earlier sign, and callers should wait for this tab's next page.
    this.#announceLeaving();
    this.#depart({ type: "bye" });
  }

  /** Leaves, and makes the token stop working. */
  revoke() {
    this.#depart({ type: "reset" });
  }

  /** Without a socket it sends a beacon: Firefox closes a page's sockets as soon as a navigation begins. */
  #depart(last: Frame<"bye" | "reset">) {
    // None may overtake a message that is held.
    const unsent = this.status === "online" && !this.outbox.heldUntil ? this.outbox.waiting().map(toFrame) : [];
    const answers = this.calls.answers();
    const hello = { ...this.#hello(), declarations: { version: 0, functions: [] } };
    if (this.leave(...unsent, last) || !(hello.token ?? hello.test)) return;
    const url = new URL("widget/farewell", this.#server);
    const beacon = (...frames: FromPage[]) => navigator.sendBeacon(url, toJson([hello, ...frames, last]));
    // A browser refuses one that is too large.
    if (!beacon(...answers)) beacon();
  }

  #setStatus(status: Status) {
    this.status = status;
    this.thread.partial = undefined;
    this.files.dropPass();
    this.#owner.changed();
  }

  #name() {
    return `${this.#identity.person()} ${this.#identity.isRefused}`;
  }

  #hello(): Frame<"hello"> {
    const { test, userToken, isRefused } = this.#identity;
    const location = currentLocation();
    this.#sentLocation = toJson(location);
    this.#sentDeclarations = this.#registry.declarations();
    this.#sentToken = this.#identity.token();
    return {
      type: "hello",
      version: PROTOCOL_VERSION,
      site: this.#site,
      token: this.#sentToken,
      user_token: test || isRefused ? undefined : userToken,
      claim: this.#identity.claim(),
      resumes: this.#welcomedAs === this.#name(),
      test,
      page: this.#page,
      location,
      focused_ms_ago: focusedMsAgo(),
      stamp: takeStamp(),
      cursor: this.thread.cursor,
      declarations: this.#sentDeclarations,
    };
  }

  #sendAnswer(answer: Answer) {
    this.#identity.restore();
    // First, so that the caller's next step sees what the handler changed.
    this.sync();
    this.send(answer, answer.type + answer.call);
  }

  #receive(frame: ToPage) {
    this.#registry.companion?.hear(frame);
    switch (frame.type) {
      case "welcome":
        this.#welcomed(frame);
        break;
      case "rejected":
        this.#rejected(frame);
        break;
      case "entries":
        this.#applyEntries(frame);
        break;
      case "read":
        this.#wasRead(frame);
        break;
      case "outlook":
        this.#applyOutlook(frame);
        break;
      case "pass":
        this.files.setPass(frame.pass);
        break;
      case "accepted":
        this.outbox.accepted(frame.client_id);
        break;
      case "typing":
      case "awaiting_approval":
        this.thread.showActivity(frame, this.#owner.changed);
        break;
      case "partial":
        this.thread.partial = frame.text ? frame : undefined;
        break;
      case "confirm":
        if (this.calls.ask(frame)) this.#owner.prompted();
        break;
      case "call":
        this.calls.run(frame);
        break;
      case "settled":
        this.calls.settle(frame.call);
        break;
      case "dropped":
        for (const { name, reason } of frame.functions) warn(notDeclared(name, reason));
        break;
      case "problem":
        this.#refused(frame);
        break;
      case "ping":
        this.#resends = 0;
        this.send({ type: "pong", stamp: takeStamp() });
        this.sync();
    }
    this.#owner.changed();
  }

  #welcomed({ token, conversation }: Frame<"welcome">) {
    const identity = this.#identity;
    if (token) identity.setToken(token);
    const reader = `${token ?? this.#sentToken} ${this.#name()}`;
    // For another reader, another conversation is somebody else's.
    const isLost = conversation !== this.thread.cursor?.conversation && reader !== this.#reader;
    const taker = isLost && this.thread.cursor && !identity.userToken && !identity.test && identity.lastUser();
    if (!conversation || isLost) this.clear();
    this.#reader = reader;
    this.countAsSignedIn();
    this.#conversation = conversation;
    if (taker) {
      this.leave({ type: "bye" });
      this.#setStatus("elsewhere");
      return this.#owner.displaced(taker);
    }
    if (!conversation) this.#kept.set("read");
    const read = this.#kept.get("read");
    if (read) this.thread.markRead(read.conversation, read.seq);
    this.#expectsHistory = Boolean(conversation) && !this.thread.cursor;
    this.#setStatus("online");
    this.#resend();
  }

  #resend() {
    this.sync();
    if (document.hasFocus()) this.send({ type: "focus" });
    // A page that reconnects while the next one loads must not look as if it were staying.
    if (this.#sinceLeavingMs() < LEAVING_MS) this.send({ type: "leaving" });
    this.setUserData(this.#identity.userData);
    const email = this.#kept.get("email");
    if (email) this.send(email);
    this.#sendRead();
    this.files.resend();
    for (const answer of this.calls.answers()) this.#sendAnswer(answer);
    this.#owner.resend();
    this.outbox.resend();
  }

  #sendRead() {
    const read = this.#kept.get("read");
    if (read && read.conversation === this.#conversation) this.send({ type: "read", seq: read.seq });
  }

  #wasRead({ conversation, seq }: Extract<ToPage, { type: "read" }>) {
    this.thread.markRead(conversation, seq);
    const unsent = this.#kept.get("read");
    if (unsent && (unsent.conversation !== conversation || unsent.seq <= seq)) this.#kept.set("read");
  }

  #applyOutlook({ outlook }: Frame<"outlook">) {
    this.thread.outlook = outlook;
    // One that was on its way already does not answer the request.
    const asked = this.#kept.get("email");
    if (asked && Boolean(asked.address) === Boolean(outlook.email)) this.#kept.set("email");
    if (outlook.email) this.#kept.set("address");
  }

  #rejected({ code, message, retry_in_ms }: Frame<"rejected">) {
    this.#connection.close();
    if (code === "forgotten") return this.#owner.forgotten();
    if (code === "user_token_expired") {
      this.#setStatus("expired");
      return emit("token:expired");
    }
    if (code === "user_token_invalid") {
      warn(`The user:token was refused, so the visitor stays anonymous. ${message}`);
      this.#identity.isRefused = true;
      return this.#connection.retry();
    }
    if (code === "token_replaced") {
      this.leave();
      // The wait lets the tab that signed in store the new token.
      return this.#connection.retry();
    }
    if (typeof retry_in_ms === "number") return this.#connection.retry(retry_in_ms);
    // Being blocked is no mistake of the site's.
    if (code !== "blocked") warn(message);
    this.leave();
    this.outbox.failAll();
    this.#setStatus(code === "test_link_expired" ? "testExpired" : "unavailable");
  }

  #refused({ code, message, client_id, retry_in_ms }: Frame<"problem">) {
    if (code === "email_refused") {
      this.#kept.set("email");
      this.emailRefused = true;
    } else if (typeof retry_in_ms !== "number") {
      if (client_id) this.outbox.refused(client_id, message);
      else warn(message);
    } else if (client_id) {
      this.outbox.hold(retry_in_ms + backOffMs(0));
    } else {
      // Any frame may be the one that was lost, and sending them all takes more than the one turn that is promised.
      this.#sentDeclarations = this.#sentLocation = undefined;
      clearTimeout(this.#resendTimer);
      const resend = () => {
        this.#resends++;
        this.#resend();
      };
      this.#resendTimer = setTimeout(resend, retry_in_ms + backOffMs(this.#resends));
    }
  }

  #applyEntries(frame: Frame<"entries">) {
    this.#conversation = frame.cursor.conversation;
    // A server that crashed sends no `settled`, and its prompt would stay.
    for (const { call } of frame.entries) if (call?.status === "refused") this.calls.settle(call.id);
    for (const entry of this.thread.apply(frame)) {
      const { seq, text, author, client_id, created_at } = entry;
      const ours = client_id && this.outbox.remove(client_id);
      const news = !this.#expectsHistory && seq > this.thread.readSeq();
      if (news) this.thread.news = entry;
      if (ours || news) emit("message", { text: text ?? "", author: { ...author }, createdAt: created_at });
    }
    this.#expectsHistory = false;
  }
}

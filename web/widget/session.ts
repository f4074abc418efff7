// This page's standing with the server: says who and where it is, routes frames, and starts over for a new visitor.

import { type Answer, Calls } from "./calls";
import { stopwatch, takeStamp } from "./clock";
import { backOffMs, Connection } from "./connection";
import { emit, warn } from "./events";
import { Files } from "./files";
import { type Identity, subjectOf } from "./identity";
import { Outbox, toFrame } from "./outbox";
import { currentLocation, focusedMsAgo } from "./presence";
import { type Declarations, type Frame, type FromPage, PROTOCOL_VERSION, type ToPage } from "./protocol";
import { type Registry, warnDropped } from "./registry";
import { randomId, toJson } from "./text";
import { Thread } from "./thread";

const LEAVING_MS = 3_000;

export type Status = "idle" | "connecting" | "online" | "reconnecting" | "expired" | "testExpired" | "unavailable";

type Owner = {
  changed(): void;
  /** The server may have missed what the owner sent. */
  resend(): void;
  prompted(): void;
  /** Another tab reset the session. */
  forgotten(): void;
};

export class Session {
  status: Status = "idle";
  readonly thread = new Thread();
  readonly outbox = new Outbox((frame) => this.send(frame, frame.client_id));
  readonly calls;
  readonly files;
  emailRefused = false;
  #server;
  #site;
  #identity;
  #registry;
  #owner;
  #connection;
  #page = randomId();
  #sentDeclarations?: Declarations;
  #sentLocation?: string;
  #sentToken?: string;
  /** The token and user under which the thread on screen was read. */
  #reader?: string;
  #expectsHistory = false;
  /** Until the server has answered it. */
  #email?: Frame<"email">;
  #resendTimer?: number;
  /** Since the last ping. */
  #resends = 0;
  #sinceLeavingMs = () => Infinity;
  #announceLeaving = () => {
    this.#sinceLeavingMs = stopwatch();
    this.send({ type: "leaving" });
  };

  constructor(server: URL, site: string, identity: Identity, registry: Registry, owner: Owner) {
    this.#server = server;
    this.#site = site;
    this.#identity = identity;
    this.#registry = registry;
    this.#owner = owner;
    this.calls = new Calls(registry, (answer) => this.#sendAnswer(answer), owner.changed);
    this.files = new Files(server, () => this.send({ type: "pass" }), owner.changed);
    this.#connection = new Connection(new URL("socket", server).href.replace("http", "ws"), {
      hello: () => this.#hello(),
      receive: (frame) => this.#receive(frame),
      lost: () => this.#setStatus("reconnecting"),
    });
  }

  /** Connects, or hurries a connection that is waiting to try again. */
  connect() {
    if (this.status !== "idle") return this.#connection.wake();
    // Not earlier: in some browsers this listener keeps a page out of the back/forward cache.
    addEventListener("beforeunload", this.#announceLeaving);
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
    this.#email = frame;
    this.emailRefused = false;
    if (frame) this.send(frame);
  }

  /** Takes a fresh token for the same user. The socket that is open needs none. */
  refreshUserToken(jwt?: string) {
    if (jwt === this.#identity.userToken) return;
    this.#identity.userToken = jwt;
    if (this.status === "expired") this.#connection.retry();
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
    if (this.status === "idle") return;
    this.#depart({ type: "bye" }, this.status === "online" ? this.outbox.waiting().map(toFrame) : []);
  }

  /** Leaves, and makes the token stop working. */
  revoke() {
    this.#depart({ type: "reset" });
  }

  /** Without a socket it sends a beacon: Firefox closes a page's sockets as soon as a navigation begins. */
  #depart(last: Frame<"bye" | "reset">, unsent: FromPage[] = []) {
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

  #hello(): Frame<"hello"> {
    const { test, userToken } = this.#identity;
    const location = currentLocation();
    this.#sentLocation = toJson(location);
    this.#sentDeclarations = this.#registry.declarations();
    this.#sentToken = this.#identity.token();
    return {
      type: "hello",
      version: PROTOCOL_VERSION,
      site: this.#site,
      token: this.#sentToken,
      user_token: test ? undefined : userToken,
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
        this.thread.markRead(frame.conversation, frame.seq);
        break;
      case "outlook":
        this.thread.outlook = frame.outlook;
        this.#email = undefined;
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
        for (const { name, reason } of frame.functions) warnDropped(name, reason);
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
    if (token) this.#identity.setToken(token);
    const reader = `${token ?? this.#sentToken} ${subjectOf(this.#identity.userToken)}`;
    // For another reader, another conversation is somebody else's.
    const moved = conversation !== this.thread.cursor?.conversation;
    if (!conversation || (moved && reader !== this.#reader)) this.thread.clear();
    this.#reader = reader;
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
    this.setEmail(this.#email);
    this.files.resend();
    for (const answer of this.calls.answers()) this.#sendAnswer(answer);
    this.#owner.resend();
    this.outbox.resend();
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
      this.#identity.userToken = undefined;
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
      this.#email = undefined;
      this.emailRefused = true;
    } else if (typeof retry_in_ms !== "number") {
      if (client_id) this.outbox.refused(client_id, message);
      else warn(message);
    } else if (client_id) {
      setTimeout(() => this.outbox.resend(), retry_in_ms + backOffMs(0));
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

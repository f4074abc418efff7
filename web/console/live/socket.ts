import type { FromConsole, ToConsole } from "../api/types";

/** The server pings every 20 seconds, so this much silence means a dead connection. */
const SILENCE_MS = 45_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 10_000;

export type ConnectionState = "connecting" | "live" | "reconnecting";

/** The console's one socket. It stays connected from `start` until `stop`. */
export class LiveSocket {
  #socket: WebSocket | undefined;
  /** Waits out the silence while there is a socket, and the pause before the next attempt while there is none. */
  #timer: number | undefined;
  #failures = 0;
  readonly #listeners = new Set<(frame: ToConsole) => void>();
  readonly #onState: (state: ConnectionState) => void;

  constructor(onState: (state: ConnectionState) => void) {
    this.#onState = onState;
  }

  start() {
    addEventListener("online", this.#retryNow);
    document.addEventListener("visibilitychange", this.#retryNow);
    this.#connect();
  }

  stop() {
    removeEventListener("online", this.#retryNow);
    document.removeEventListener("visibilitychange", this.#retryNow);
    this.#discard();
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: (frame: ToConsole) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Frames are hints, so one that finds no connection is dropped. */
  send(frame: FromConsole) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(frame));
  }

  #connect() {
    this.#socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/api/v1/live`);
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = () => this.#reconnect();
    this.#after(SILENCE_MS, () => this.#reconnect());
  }

  #receive(frame: ToConsole) {
    this.#failures = 0;
    this.#onState("live");
    this.#after(SILENCE_MS, () => this.#reconnect());
    if (frame.type === "ping") this.send({ type: "pong" });
    for (const listener of this.#listeners) listener(frame);
  }

  #reconnect() {
    this.#discard();
    this.#onState("reconnecting");
    const longest = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    this.#after(longest * (0.5 + Math.random() / 2), () => this.#connect());
  }

  readonly #retryNow = () => {
    if (!this.#socket) this.#connect();
  };

  #discard() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onmessage = null;
    this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = undefined;
  }

  #after(ms: number, action: () => void) {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(action, ms);
  }
}

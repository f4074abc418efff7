// The socket on which a live view's batches come. It is the view's own, so nothing else ever waits behind them.

import type { components } from "../../shared/api.generated";

type ToWatcher = components["schemas"]["ToWatcher"];

/** The server pings every 20 seconds, so this much silence means a dead connection. */
const SILENCE_MS = 45_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8_000;

export interface Listener {
  batch(text: string): void;
  /** Nothing comes for now, and the next batch begins with a snapshot. */
  paused(why: "waiting" | "reconnecting"): void;
  /** Nothing more will come. Without a `refusal`, that is because the grant has ended. */
  ended(refusal?: string): void;
}

/** It stays connected until `close`. The visitor's page records only while one is. */
export class Feed {
  readonly #url: string;
  readonly #listener: Listener;
  #socket: WebSocket | undefined;
  /** Waits out the silence while there is a socket, and the pause before the next attempt while there is none. */
  #timer: number | undefined;
  #failures = 0;
  #parts = "";

  constructor(conversation: string, listener: Listener) {
    this.#url = `${location.origin.replace(/^http/, "ws")}/api/v1/conversations/${conversation}/view`;
    this.#listener = listener;
    this.#connect();
  }

  close() {
    clearTimeout(this.#timer);
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    this.#socket = undefined;
  }

  /** Gives up whatever is on its way. The page then sends a fresh snapshot. */
  reconnect() {
    this.close();
    const longest = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
    this.#after(longest * (0.5 + Math.random() / 2), () => this.#connect());
    this.#listener.paused("reconnecting");
  }

  #connect() {
    this.#socket = new WebSocket(this.#url);
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = () => this.reconnect();
    this.#after(SILENCE_MS, () => this.reconnect());
  }

  #receive(frame: ToWatcher) {
    this.#after(SILENCE_MS, () => this.reconnect());
    switch (frame.type) {
      case "ping":
        // A connection that has lasted until a ping was a good one.
        this.#failures = 0;
        return this.#socket?.send(JSON.stringify({ type: "pong" }));
      case "waiting":
        this.#parts = "";
        return this.#listener.paused("waiting");
      case "part": {
        const batch = this.#parts + frame.text;
        this.#parts = frame.last ? "" : batch;
        return frame.last && this.#listener.batch(batch);
      }
      case "ended":
      case "refused":
        this.close();
        return this.#listener.ended(frame.type === "refused" ? frame.message : undefined);
    }
  }

  #after(ms: number, action: () => void) {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(action, ms);
  }
}

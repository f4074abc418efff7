// One socket at a time: it says hello, notices silence, comes back with jitter, and keeps under the server's rate.

import { stopwatch } from "./clock";
import type { FromPage, ToPage } from "./protocol";
import { toJson } from "./text";

/** The server pings every 20 seconds. */
const SILENCE_MS = 45_000;
const ANSWER_MS = 15_000;
// Below the server's 20 a second in bursts of 200, which the visitor's tabs share.
const FRAMES_PER_SECOND = 15;
const FRAME_BURST = 100;

export const backOffMs = (failures: number) => Math.min(500 * 2 ** failures, 20_000) * (0.5 + Math.random() / 2);

type Owner = { hello(): FromPage; receive(frame: ToPage): void; lost(): void };

export class Connection {
  /** Whether the server has welcomed this socket. */
  online = false;
  #url;
  #owner;
  #socket?: WebSocket;
  #failures = 0;
  /** Ends a silent socket, or starts the next one. Unset when the connection is closed on purpose. */
  #timer?: number;
  #silentMs = stopwatch();
  #queue = new Map<string, FromPage>();
  #drainTimer?: number;
  #allowance = FRAME_BURST;
  #sinceDrainMs = stopwatch();

  constructor(url: string, owner: Owner) {
    this.#url = url;
    this.#owner = owner;
  }

  open() {
    this.close();
    this.#expectFrame(ANSWER_MS);
    const socket = new WebSocket(this.#url);
    this.#socket = socket;
    socket.onopen = () => socket.send(toJson(this.#owner.hello()));
    socket.onclose = () => this.retry();
    socket.onmessage = ({ data }) => {
      const frame: ToPage = JSON.parse(data);
      this.#expectFrame(SILENCE_MS);
      this.online ||= frame.type === "welcome";
      // Not on `welcome`: a socket that breaks right after it must back off too.
      if (frame.type === "ping" || frame.type === "entries") this.#failures = 0;
      this.#owner.receive(frame);
    };
  }

  /** With `last`, first sends what is queued and then those frames. Returns whether there was a socket to take them. */
  close(...last: FromPage[]) {
    const socket = this.#socket;
    const writable = socket?.readyState === WebSocket.OPEN;
    if (socket) {
      if (writable && last.length) for (const frame of [...this.#queue.values(), ...last]) socket.send(toJson(frame));
      socket.onopen = socket.onclose = socket.onmessage = null;
      socket.close();
    }
    clearTimeout(this.#timer);
    this.#socket = this.#timer = undefined;
    this.#queue.clear();
    this.online = false;
    return writable;
  }

  retry(atLeastMs = 0) {
    this.close();
    this.#timer = setTimeout(() => this.open(), atLeastMs + backOffMs(this.#failures++));
    this.#owner.lost();
  }

  /** A socket does not notice by itself that the network has gone. */
  doubt() {
    if (this.#timer) this.retry();
  }

  /** Skips the wait for the next attempt, and replaces a socket that went silent while timers stood still. */
  wake() {
    if (this.#timer && (!this.#socket || this.#silentMs() > SILENCE_MS)) this.open();
  }

  /** Does nothing while offline. A frame that is still queued under the same key gives way to this one. */
  send(frame: FromPage, key: string = frame.type) {
    if (!this.online) return;
    this.#queue.set(key, frame);
    if ("client_id" in frame) this.#expectFrame(ANSWER_MS);
    this.#drain();
  }

  #expectFrame(withinMs: number) {
    this.#silentMs = stopwatch();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.retry(), withinMs);
  }

  #drain() {
    clearTimeout(this.#drainTimer);
    this.#allowance = Math.min(FRAME_BURST, this.#allowance + (this.#sinceDrainMs() * FRAMES_PER_SECOND) / 1000);
    this.#sinceDrainMs = stopwatch();
    for (const [key, frame] of this.#queue) {
      const cost = frame.type === "result" ? 0 : 1;
      if (cost > this.#allowance) {
        this.#drainTimer = setTimeout(() => this.#drain(), 1000 / FRAMES_PER_SECOND);
        return;
      }
      this.#allowance -= cost;
      this.#queue.delete(key);
      this.#socket?.send(toJson(frame));
    }
  }
}

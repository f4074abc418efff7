// When one query is read again, however often that is asked for.

import type { Query } from "@tanstack/react-query";

/** The longest pause after one read before the next, by how much the next one matters. */
const LONGEST_PAUSE_MS = { now: 200, soon: 1_000, calm: Number.POSITIVE_INFINITY };
export type Pace = keyof typeof LONGEST_PAUSE_MS;

/** Under steady changes, each calm read earns this pause, or ten times what it took. The first few come at once. */
const CALM_PAUSE_MS = 5_000;
const LONGEST_CALM_PAUSE_MS = 30_000;
const PROMPT_CALM_READS = 3;
const RETRY_FAILED_READ_MS = 5_000;

/**
 * A read that is under way may be older than a change, so it is followed by another. It is not cancelled, or steady
 * changes would let none finish. Changes that arrive meanwhile share that next read.
 */
export class Pacer {
  #next: (PromiseWithResolvers<void> & { longestPauseMs: number }) | undefined;
  #isReading = false;
  #endedAt = -PROMPT_CALM_READS * CALM_PAUSE_MS;
  #calmFrom = this.#endedAt;
  #timer: number | undefined;
  #retryTimer: number | undefined;
  readonly #query: Query;
  readonly #read: () => Promise<unknown>;

  constructor(query: Query, read: () => Promise<unknown>) {
    this.#query = query;
    this.#read = read;
  }

  /** Resolves once a read that began after this call has ended. */
  ask(pace: Pace): Promise<void> {
    this.#next ??= { ...Promise.withResolvers(), longestPauseMs: LONGEST_PAUSE_MS[pace] };
    const next = this.#next;
    next.longestPauseMs = Math.min(next.longestPauseMs, LONGEST_PAUSE_MS[pace]);
    this.#schedule();
    return next.promise;
  }

  /** Nothing will announce again the change that a failed read has missed. */
  retryLater() {
    clearTimeout(this.#retryTimer);
    this.#retryTimer = window.setTimeout(() => this.#query.state.error && this.ask("now"), RETRY_FAILED_READ_MS);
  }

  #schedule() {
    if (this.#isReading || !this.#next) return;
    clearTimeout(this.#timer);
    const latest = Math.min(this.#calmFrom, this.#endedAt + this.#next.longestPauseMs);
    const waitMs = Math.max(latest, this.#endedAt + LONGEST_PAUSE_MS.now) - performance.now();
    if (waitMs > 0) this.#timer = window.setTimeout(() => this.#run(), waitMs);
    else this.#run();
  }

  async #run() {
    this.#isReading = true;
    while (this.#query.state.fetchStatus === "fetching") {
      await Promise.allSettled([this.#query.promise]);
      await new Promise((resolve) => setTimeout(resolve));
    }
    const [asked, began] = [this.#next, performance.now()];
    this.#next = undefined;
    await this.#read();
    const now = performance.now();
    const earnedMs = Math.min(Math.max(CALM_PAUSE_MS, 10 * (now - began)), LONGEST_CALM_PAUSE_MS);
    const owedFrom = Math.max(this.#calmFrom, now - PROMPT_CALM_READS * CALM_PAUSE_MS);
    this.#calmFrom = Math.min(owedFrom, now) + earnedMs;
    this.#endedAt = now;
    this.#isReading = false;
    asked?.resolve();
    this.#schedule();
  }
}

// What the model has answered in a conversation. The server keeps none of it, so this browser does, for a day.

import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { keep, useKeptAt } from "../sending/kept";
import { keyOf } from "../sending/store";
import { useSession } from "../session/session";
import { readStored, updateStored, useStored } from "../ui/stored";

/** A request that is under way, or why the last one failed. */
type Progress = { request?: AbortController; problem?: string } | null;

/** Whether the site has a model, and allows this. */
export function useHasSuggestions(site: string): boolean {
  const queryFn = () => body(api.GET("/sites/{key}/suggestions/status", { params: { path: { key: site } } }));
  return useQuery({ queryKey: ["suggestion-status", site], queryFn }).data?.available ?? false;
}

/** The place of one answer. A request outlives the screen that made it, so a member can look elsewhere meanwhile. */
export class Slot<T> {
  readonly key: string;
  readonly progressKey: string;

  constructor(member: string, conversation: string, name: string) {
    this.key = keyOf({ member, conversation }, `suggestions.${name}`);
    this.progressKey = `${this.key}.progress`;
  }

  /** Says whether it succeeded. An answer that `isSecret` lasts only as long as the page. */
  async ask(send: (signal: AbortSignal) => Promise<T>, isSecret?: (answer: T) => boolean): Promise<boolean> {
    if (this.#progress?.request) return false;
    const request = new AbortController();
    this.#progress = { request };
    try {
      const answer = await send(request.signal);
      if (request.signal.aborted) return false;
      keep(this.key, answer, isSecret?.(answer));
      this.#progress = null;
      return true;
    } catch (error) {
      if (!request.signal.aborted) this.#progress = { problem: (error as Error).message };
      return false;
    }
  }

  /** Also gives up any request. */
  set(answer: T | undefined, isSecret = false) {
    this.#progress?.request?.abort();
    this.#progress = null;
    keep(this.key, answer, isSecret);
  }

  get #progress() {
    return readStored<Progress>(this.progressKey, null);
  }

  set #progress(progress: Progress) {
    updateStored<Progress>(this.progressKey, null, () => progress, { secret: true });
  }
}

export function useAnswer<T>(conversation: string, name: string) {
  const slot = new Slot<T>(useSession().member.id, conversation, name);
  const [progress] = useStored<Progress>(slot.progressKey, null);
  return { slot, answer: useKeptAt<T>(slot.key), busy: progress?.request !== undefined, problem: progress?.problem };
}

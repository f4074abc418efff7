// Keeps the miniature's outline fresh. Reads go one at a time, and only a member's press ever asks the visitor.

import { useEffect, useEffectEvent, useRef, useState } from "react";
import { cache } from "../api/cache";
import { conversationQuery, functionsQuery, pagesQuery } from "../inbox/queries";
import { ONE_PRESS_MS } from "../sending/acts";
import { useCalls } from "../sending/calls";
import { useSession } from "../session/session";
import { type Access, accessOf, readsWithoutAsking } from "./access";
import { textOf } from "./results";

/** A page that keeps changing its address can neither fill the log nor keep a grant alive. */
const MOST_UNASKED_READS = 10;
export const MOST_RESULTS = 10;

export interface Reading {
  /** One for each result, so far. */
  outlines: string[];
  next: string | undefined;
  /** Which page load and address it was. */
  place: string;
}

const placeOf = ({ page }: Access) => `${page?.id} ${page?.url}`;

export function useReading(conversation: string, access: Access, watching: boolean) {
  const run = useCalls(conversation);
  const member = useSession().member.id;
  const [reading, setReading] = useState<Reading>();
  const [waiting, setWaiting] = useState(0);
  const state = useRef({ queue: Promise.resolve(), reading, tried: "", startedAt: 0, unasked: 0 }).current;

  function inTurn(work: () => Promise<void>) {
    setWaiting((count) => count + 1);
    state.queue = state.queue.then(work).finally(() => setWaiting((count) => count - 1));
  }

  async function readOn(earlier: Reading): Promise<Reading | undefined> {
    const call = await run("read_page", earlier.next ? { after: earlier.next } : {});
    if (call?.status !== "ok") return undefined;
    return { ...earlier, outlines: [...earlier.outlines, textOf(call, "outline") ?? ""], next: textOf(call, "next") };
  }

  function show(read: Reading | undefined) {
    if (!read) return;
    state.reading = read;
    setReading(read);
  }

  /** Reads as far down as the member had. */
  async function readFromTop(place: string) {
    state.tried = place;
    state.startedAt = Date.now();
    const results = state.reading?.place === place ? state.reading.outlines.length : 1;
    let read = await readOn({ outlines: [], next: undefined, place });
    while (read?.next && read.outlines.length < results) read = await readOn(read);
    show(read);
  }

  /** A call that came sooner would be taken for a second press of the last one. */
  const spaced = () =>
    new Promise((resolve) => setTimeout(resolve, Math.max(0, state.startedAt + ONE_PRESS_MS + 20 - Date.now())));

  /** An action may have loaded another page, or the visitor may have pressed Stop. */
  async function accessNow(): Promise<Access> {
    const functions = await cache.fetchQuery(functionsQuery(conversation));
    const [now, pages] = await Promise.all([
      cache.fetchQuery(conversationQuery(conversation)),
      cache.fetchQuery(pagesQuery(conversation)),
    ]);
    return accessOf(now, member, pages.items, functions.items);
  }

  async function readIfAllowed(isDue: (place: string) => boolean) {
    await spaced();
    const now = await accessNow().catch(() => undefined);
    if (now && readsWithoutAsking(now) && isDue(placeOf(now))) await readFromTop(placeOf(now));
  }

  const place = watching && readsWithoutAsking(access) ? placeOf(access) : undefined;
  const follow = useEffectEvent(() => {
    if (place !== state.tried && state.unasked++ < MOST_UNASKED_READS)
      inTurn(() => readIfAllowed((now) => now !== state.tried));
  });
  useEffect(() => {
    if (place) follow();
  }, [place]);

  function pressed(work: () => Promise<void>) {
    state.unasked = 0;
    inTurn(work);
  }

  return {
    reading,
    busy: waiting > 0,
    isOfAnotherPage: reading !== undefined && reading.place !== placeOf(access),
    read: () => pressed(() => spaced().then(() => readFromTop(placeOf(access)))),
    readMore: () => pressed(async () => show(state.reading?.next ? await readOn(state.reading) : undefined)),
    readAfterAction: () => pressed(() => readIfAllowed(() => true)),
  };
}

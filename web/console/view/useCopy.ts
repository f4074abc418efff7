// Passes a view's batches to the frame that draws them, no faster than it draws. The console never parses one.

import { type RefObject, useEffect, useEffectEvent, useState } from "react";
import type { FromPlayer, Picked, Size, ToPlayer } from "../../shared/player";
import type { Trouble } from "../../shared/view";
import { Feed } from "./feed";

/** With more than this still to draw, a fresh snapshot is quicker. It is twice the largest batch. */
const MOST_WAITING_CHARS = 16 << 20;
/** A frame that takes longer over one lot of batches is taken down. */
const LONGEST_DRAW_MS = 10_000;
const LONGEST_LOAD_MS = 30_000;

export interface CopyState {
  status: "waiting" | "reconnecting" | "live";
  /** The visitor's window, once there is a copy. */
  size?: Size;
  trouble?: Trouble["reason"];
  picked?: Picked;
  /** The member has scrolled the copy away from what the visitor sees. */
  elsewhere?: boolean;
  /** Undefined until the frame has loaded. */
  isCookieless?: boolean;
}

interface Options {
  conversation: string;
  hosts: string[];
  /** A view that nobody can see costs the visitor nothing. */
  inSight: boolean;
  /** With no `problem`, the grant has ended. */
  onEnd: (problem?: string) => void;
}

export const post = (frame: HTMLIFrameElement | null, message: ToPlayer) =>
  frame?.contentWindow?.postMessage(message, location.origin);

function listen(frame: HTMLIFrameElement | null, listener: (message: FromPlayer) => void) {
  const hear = ({ source, data }: MessageEvent) => source === frame?.contentWindow && listener(data);
  addEventListener("message", hear);
  return () => removeEventListener("message", hear);
}

export function useCopy(frame: RefObject<HTMLIFrameElement | null>, { conversation, hosts, inSight, onEnd }: Options) {
  const [state, setState] = useState<CopyState>({ status: "waiting" });
  const end = useEffectEvent(onEnd);
  // Most batches change none of it.
  const update = useEffectEvent((change: Partial<CopyState>) =>
    setState((old) => (JSON.stringify({ ...old, ...change }) === JSON.stringify(old) ? old : { ...old, ...change })),
  );

  const hear = useEffectEvent((message: FromPlayer) => {
    if (message.type === "ready") {
      post(frame.current, { type: "start", hosts });
      update({ isCookieless: message.isCookieless });
    }
    if (message.type === "drawn") update({ size: message.size, trouble: message.trouble });
    if (message.type === "picked") update({ picked: message.picked });
    if (message.type === "looking") update({ elsewhere: message.elsewhere });
    if (message.type === "refused") onEnd(`Their page cannot be shown, because ${message.reason}.`);
  });
  useEffect(() => listen(frame.current, (message) => hear(message)), [frame]);

  const isLoaded = state.isCookieless !== undefined;
  useEffect(() => {
    if (isLoaded) return;
    // A frame tells of no failure to load.
    const deadline = setTimeout(() => end("The live view did not load. Try again."), LONGEST_LOAD_MS);
    return () => clearTimeout(deadline);
  }, [isLoaded]);

  const isOpen = inSight && isLoaded;
  useEffect(() => {
    if (!isOpen) return;
    let waiting: string[] = [];
    let waitingChars = 0;
    let deadline: number | undefined;
    function drawNext() {
      if (deadline !== undefined || waiting.length === 0) return;
      post(frame.current, { type: "draw", batches: waiting });
      [waiting, waitingChars] = [[], 0];
      deadline = window.setTimeout(() => end("Their page takes too long to draw."), LONGEST_DRAW_MS);
    }
    const feed = new Feed(conversation, {
      batch(text) {
        waiting.push(text);
        waitingChars += text.length;
        if (waitingChars > MOST_WAITING_CHARS) return feed.reconnect();
        update({ status: "live" });
        drawNext();
      },
      paused(status) {
        [waiting, waitingChars] = [[], 0];
        update({ status });
      },
      ended: (refusal) => end(refusal),
    });
    const stopListening = listen(frame.current, ({ type }) => {
      if (type !== "drawn") return;
      clearTimeout(deadline);
      deadline = undefined;
      drawNext();
    });
    return () => {
      feed.close();
      stopListening();
      clearTimeout(deadline);
      update({ status: "waiting" });
    };
  }, [conversation, frame, isOpen]);
  return state;
}

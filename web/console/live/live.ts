import { createContext, use, useEffect, useEffectEvent, useState } from "react";
import { refresh } from "../api/cache";
import type { ToConsole } from "../api/types";
import { type ConnectionState, LiveSocket } from "./socket";

const LIVE_KEYS = [
  "session",
  "sites",
  "conversations",
  "conversation",
  "entries",
  "pages",
  "functions",
  "waiting",
  "approvals",
];

export const SocketContext = createContext<LiveSocket | null>(null);

/** Keeps a socket open, and the cache fresh, for as long as the calling component is mounted. */
export function useConnection() {
  const [state, setState] = useState<ConnectionState>("connecting");
  const [socket] = useState(
    () =>
      new LiveSocket((next) => {
        setState(next);
        // A browser is not told why a socket was refused, and an ended session is one reason.
        if (next === "reconnecting") refresh(["session"]);
      }),
  );
  useEffect(() => {
    const unsubscribe = socket.subscribe(readWhatChanged);
    socket.start();
    return () => {
      unsubscribe();
      socket.stop();
    };
  }, [socket]);
  return { socket, state };
}

function readWhatChanged(frame: ToConsole) {
  switch (frame.type) {
    case "resync":
      for (const key of LIVE_KEYS) refresh([key]);
      break;
    case "changed":
    case "presence":
      refresh(["conversations"]);
      refresh(["conversation", frame.conversation]);
      // Resolving and reopening change which pages a conversation reaches.
      refresh(["pages", frame.conversation]);
      refresh(["functions", frame.conversation]);
      if (frame.type === "presence") break;
      for (const key of [["entries", frame.conversation], ["waiting"], ["approvals"]]) refresh(key);
      break;
  }
}

export function useSocket(): LiveSocket {
  const socket = use(SocketContext);
  if (!socket) throw new Error("useSocket needs the Shell around it");
  return socket;
}

export function useFrames(listener: (frame: ToConsole) => void) {
  const socket = useSocket();
  const onFrame = useEffectEvent(listener);
  useEffect(() => socket.subscribe((frame) => onFrame(frame)), [socket]);
}

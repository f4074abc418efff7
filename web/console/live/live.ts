import { createContext, use, useEffect, useEffectEvent, useState } from "react";
import { refresh } from "../api/cache";
import type { ToConsole } from "../api/types";
import { useSession } from "../session/session";
import { readWhatChanged } from "./changes";
import { forgetErased, useForgetting } from "./erasure";
import { type ConnectionState, LiveSocket } from "./socket";

export const SocketContext = createContext<LiveSocket | null>(null);

/** Keeps a socket open, and what is cached and stored fresh, for as long as the calling component is mounted. */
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
  useForgetting(useSession().member.id);
  useEffect(() => {
    const unsubscribe = socket.subscribe((frame) => {
      forgetErased(frame);
      readWhatChanged(frame);
    });
    socket.start();
    return () => {
      unsubscribe();
      socket.stop();
    };
  }, [socket]);
  return { socket, state };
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

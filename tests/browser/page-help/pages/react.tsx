import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { main, set } from "./app";

/** React's state, which is also in `window.state`. */
export function useShared<T>(key: string, initial: T) {
  const [value, setValue] = useState(initial);
  set(key, value);
  return [value, setValue] as const;
}

export function render(app: ReactNode) {
  const root = createRoot(main.appendChild(document.createElement("div")));
  flushSync(() => root.render(app));
}

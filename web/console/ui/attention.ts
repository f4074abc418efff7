import { useSyncExternalStore } from "react";

const EVENTS = ["focus", "blur", "visibilitychange"];

function subscribe(listener: () => void) {
  for (const name of EVENTS) addEventListener(name, listener);
  return () => {
    for (const name of EVENTS) removeEventListener(name, listener);
  };
}

/** Whether this tab is the one that the member is working in. */
export function hasAttention(): boolean {
  return !document.hidden && document.hasFocus();
}

export function useAttention(): boolean {
  return useSyncExternalStore(subscribe, hasAttention);
}

export function useVisible(): boolean {
  return useSyncExternalStore(subscribe, () => !document.hidden);
}

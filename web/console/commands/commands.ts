// Whatever is on the screen offers its commands here. The palette lists them, and their keys run them.

import { useEffect, useId, useSyncExternalStore } from "react";
import type { Choice } from "../ui/Picker";
import { useStored } from "../ui/stored";

/** In the order in which the palette lists them. Where two commands have one key, the first gets it. */
const GROUPS = [
  "Selected conversations",
  "Write",
  "Conversation",
  "Run a function",
  "Visitor",
  "Inbox",
  "Go to",
  "You",
] as const;

/** The box that selects a row takes no text, so the keys work there. */
const FIELDS = "input:not(.conversation-item *), textarea, select";

export interface Command extends Choice {
  group: (typeof GROUPS)[number];
}

const offers = new Map<string, Command[]>();
const listeners = new Set<() => void>();
let available: Command[] = [];

function offer(by: string, commands: Command[]) {
  if (commands.length > 0) offers.set(by, commands);
  else offers.delete(by);
  available = [...offers.values()].flat().sort((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group));
  for (const listener of listeners) listener();
}

/** Offers commands for as long as the calling component is mounted. `false` stands for one that does not apply now. */
export function useCommands(commands: (Command | false)[]) {
  const id = useId();
  useEffect(() => offer(id, present(commands)));
  useEffect(() => () => offer(id, []), [id]);
}

export function present(commands: (Command | false)[]): Command[] {
  return commands.filter((command) => command !== false);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useAvailableCommands(): Command[] {
  return useSyncExternalStore(subscribe, () => available);
}

/** Speech input and some screen readers type letters, so keys without Command or Control can be turned off. */
export function useSingleKeys() {
  return useStored("single-keys", true);
}

export function useShortcuts() {
  const [singleKeys] = useSingleKeys();
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      // Autofill sends events that have no key.
      if (!event.key || event.defaultPrevented || event.isComposing || event.altKey) return;
      if (document.querySelector("dialog[open], [role=menu]")) return;
      const mod = event.metaKey || event.ctrlKey;
      const typing = event.target instanceof Element && event.target.matches(FIELDS);
      if (!mod && (typing || !singleKeys)) return;
      // A sign may need Shift on one keyboard and not on another.
      const shift = event.shiftKey && /^\p{L}/u.test(event.key);
      const key = event.key === "Escape" ? "Esc" : event.key.toUpperCase();
      const pressed = [mod && "Mod", shift && "Shift", key].filter(Boolean).join("+");
      const command = available.find(({ keys }) => keys === pressed);
      if (!command) return;
      event.preventDefault();
      // A held J walks the list, but a held Shift+J must not join and leave by turns.
      if (!(event.repeat && shift)) command.run();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [singleKeys]);
}

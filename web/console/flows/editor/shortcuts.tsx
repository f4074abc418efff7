import { useEffect, useEffectEvent } from "react";
import { useSingleKeys } from "../../commands/commands";
import { Dialog } from "../../ui/Dialog";
import { Keys } from "../../ui/keys";
import type { Draft } from "../model/draft";
import type { Editing } from "./useEditing";

const SHORTCUTS: [keys: string, effect: string][] = [
  ["Tab", "Go to the next node or edge"],
  ["Space", "Select it"],
  ["Enter", "Go to its settings"],
  ["Esc", "Go back from the settings to the node"],
  ["Arrow keys", "Move the selection"],
  ["N", "Add a node after the selected one"],
  ["Delete", "Remove the selection"],
  ["Shift+drag", "Select several nodes"],
  ["Mod+A", "Select all nodes"],
  ["Mod+D", "Duplicate the selection"],
  ["Mod+Z", "Undo"],
  ["Mod+Shift+Z", "Redo"],
];

/** Waits a frame, for what the same event has changed to be drawn. */
export function focusSoon(...selectors: string[]) {
  requestAnimationFrame(() => {
    const found = selectors.map((selector) => document.querySelector<HTMLElement>(selector));
    found.find(Boolean)?.focus();
  });
}

export const focusSettings = () => focusSoon(".flow-settings :is(input, textarea, select)");
export const focusCanvas = () => focusSoon(".react-flow__node.selected", ".flow-add");

export function useShortcuts(draft: Draft, editing: Editing, enabled: boolean) {
  const [singleKeys] = useSingleKeys();

  function commandFor(event: KeyboardEvent): (() => void) | undefined {
    const target = event.target as HTMLElement;
    if (!enabled || event.isComposing || event.altKey || target.closest("dialog, [role=dialog], [role=menu]")) return;
    const key = `${event.ctrlKey || event.metaKey ? "mod+" : ""}${event.key.toLowerCase()}`;
    if (key === "mod+s") return () => draft.saveAfter(0);
    if (key === "escape" && target.closest(".flow-settings")) return focusCanvas;
    // Text has an undo of its own.
    if (target.matches("textarea, input:not([type=checkbox])")) return;
    if (key === "mod+z") return event.shiftKey ? draft.redo : draft.undo;
    if (key === "mod+y") return draft.redo;

    if (target !== document.body && !target.closest(".flow-stage")) return;
    if (key === "n" && singleKeys) return () => editing.add();
    if (key === "mod+a") return () => editing.select(draft.state.flow.nodes.map(({ id }) => id));
    if (key === "mod+d") return editing.duplicate;
    if (key === "delete" || key === "backspace") {
      return () => {
        editing.remove();
        focusCanvas();
      };
    }
    const node = target.matches(".react-flow__node") && target.dataset.id;
    if (key !== "enter" || !node) return;
    return () => {
      editing.open(decodeURIComponent(node));
      focusSettings();
    };
  }

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const command = commandFor(event);
    if (!command) return;
    event.preventDefault();
    command();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}

export function ShortcutsDialog({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="flow-shortcuts">
        {SHORTCUTS.map(([keys, effect]) => (
          <div key={keys}>
            <dt>{effect}</dt>
            <dd>
              <Keys keys={keys} />
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}

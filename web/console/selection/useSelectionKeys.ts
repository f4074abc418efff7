import { ListChecks, SquareCheck } from "lucide-react";
import { useCommands } from "../commands/commands";
import type { Selection } from "./useSelection";

/** `open` is the conversation that is open, if the list has it. A row that has the focus goes before it. */
export function useSelectionKeys({ toggle, takeAll, begin }: Selection, open: string | undefined) {
  function toggleCurrent() {
    const id = document.querySelector<HTMLElement>(".conversation-item:focus-within")?.dataset.id ?? open;
    if (id) toggle(id);
    else begin();
  }
  const group = "Inbox";
  useCommands([
    { group, label: "Select or unselect this conversation", icon: SquareCheck, keys: "X", run: toggleCurrent },
    { group, label: "Select all conversations in the list", icon: ListChecks, keys: "Shift+X", run: takeAll },
  ]);
}

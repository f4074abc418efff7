import { Command as CommandIcon } from "lucide-react";
import { useState } from "react";
import { Picker } from "../ui/Picker";
import { useAvailableCommands, useCommands, useShortcuts } from "./commands";

const OPEN_KEYS = "Mod+K";

/** The palette with its button. It also makes the shortcuts work. */
export function Palette() {
  const [open, setOpen] = useState(false);
  useShortcuts();
  useCommands([OPEN_KEYS, "?"].map((keys) => ({ group: "You", label: "", keys, run: () => setOpen(true) })));
  return (
    <>
      <button type="button" className="rail-link rail-commands" onClick={() => setOpen(true)}>
        <CommandIcon />
        Commands
      </button>
      {open && <Commands onClose={() => setOpen(false)} />}
    </>
  );
}

function Commands({ onClose }: { onClose: () => void }) {
  const commands = useAvailableCommands().filter(({ label }) => label);
  return <Picker label="Commands" placeholder="Type a command or a function…" choices={commands} onClose={onClose} />;
}

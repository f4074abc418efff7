import "./functions.css";
import { ChevronRight, Eye, EyeOff, Hand, SquareFunction } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import type { Conversation, Manifest } from "../api/types";
import { hasBrowser } from "../channels/marks";
import type { Command } from "../commands/commands";
import { useCommands } from "../commands/commands";
import { Badge } from "../ui/Badge";
import { Picker } from "../ui/Picker";
import { Empty } from "../ui/states";
import { CallForm } from "./CallForm";
import { usePicked } from "./kept";

const FILTER_FROM = 7;

export interface FunctionListProps {
  conversation: Conversation;
  functions: Manifest[];
  /** Brings the list into view where the window shows one pane at a time. */
  onReveal: () => void;
}

export function FunctionList({ conversation, functions, onReveal }: FunctionListProps) {
  const [filter, setFilter] = useState("");
  const [picked, setPicked] = usePicked(conversation.id);
  const [picking, setPicking] = useState(false);
  const [wantsFocus, setWantsFocus] = useState(false);

  // A command only opens the form and moves there: a slip of the finger must not run anything.
  const commands = functions
    .filter(({ callers }) => callers.includes("member") && conversation.status !== "resolved")
    .map(
      (manifest): Command => ({
        group: "Run a function",
        icon: SquareFunction,
        label: manifest.name,
        detail: manifest.description,
        run() {
          onReveal();
          setFilter("");
          setPicked(manifest);
          setWantsFocus(true);
        },
      }),
    );
  useCommands([
    ...commands,
    commands.length > 0 && {
      group: "Conversation",
      label: "Run a function…",
      icon: SquareFunction,
      keys: "F",
      run: () => setPicking(true),
    },
  ]);

  // The open function stays when its page goes, so that a reload costs the member neither input nor outcome.
  const declared = functions.find(({ name }) => name === picked?.name);
  const remember = useEffectEvent(() => {
    if (declared && JSON.stringify(declared) !== JSON.stringify(picked)) setPicked(declared);
  });
  useEffect(() => {
    if (declared) remember();
  }, [declared]);
  const all = picked && !declared ? [picked, ...functions] : functions;
  const words = filter.trim().toLowerCase();
  const shown = all.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(words));

  function obstacleTo({ callers }: Manifest): string | undefined {
    if (conversation.status === "resolved") return "This conversation is resolved. Reopen it to run functions.";
    if (!declared)
      return conversation.online ? "The visitor's page no longer offers this function." : "The visitor is offline.";
    if (!callers.includes("member")) return "The page does not let members run this function.";
    return undefined;
  }

  if (all.length === 0) {
    return (
      <Empty icon={SquareFunction} title="No functions">
        {whyNone(conversation)}
      </Empty>
    );
  }
  return (
    <>
      {(all.length >= FILTER_FROM || filter) && (
        <input
          className="input"
          type="search"
          aria-label="Filter functions"
          placeholder="Filter functions"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      {shown.length === 0 && <p className="hint">No function matches.</p>}
      <ul className="functions">
        {shown.map((manifest) => {
          const open = manifest.name === picked?.name;
          return (
            <li key={manifest.name} className="function" data-open={open}>
              <button
                type="button"
                className="function-head"
                aria-expanded={open}
                onClick={() => setPicked(open ? undefined : manifest)}
              >
                <code>{manifest.name}</code>
                <ChevronRight />
                <span className="function-description">{manifest.description}</span>
              </button>
              {open && (
                <div className="function-body" ref={reveal}>
                  <Traits manifest={manifest} />
                  <CallForm
                    key={JSON.stringify(manifest.parameters)}
                    conversation={conversation}
                    manifest={manifest}
                    obstacle={obstacleTo(manifest)}
                    onFocused={wantsFocus ? () => setWantsFocus(false) : undefined}
                  />
                </div>
              )}
            </li>
          );
        })}
      </ul>
      {picking && (
        <Picker label="Functions" placeholder="Type a function…" choices={commands} onClose={() => setPicking(false)} />
      )}
    </>
  );
}

function whyNone({ channel, online }: Conversation): string {
  if (!hasBrowser(channel)) return "They run on the visitor's page, and this conversation is not held in a browser.";
  return online ? "The visitor's page has declared none." : "They appear while the visitor has the site open.";
}

/** Keeps the open function in view as it first appears. */
function reveal(body: HTMLElement | null) {
  body?.parentElement?.scrollIntoView({ block: "nearest" });
}

export function Traits({ manifest }: { manifest: Manifest }) {
  return (
    <div className="function-traits">
      {manifest.read_only && <Badge icon={Eye}>Declared read-only</Badge>}
      {manifest.confirm && <Badge icon={Hand}>Asks the visitor</Badge>}
      {manifest.sensitive && <Badge icon={EyeOff}>Not stored</Badge>}
    </div>
  );
}

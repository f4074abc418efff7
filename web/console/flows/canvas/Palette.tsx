import { type KeyboardEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { Prose } from "../../catalogue/Prose";
import { isExtension } from "../model/flow";
import type { Anchor } from "../model/layout";
import { CATEGORIES, NODE_TYPES } from "../model/nodeTypes";
import type { FlowSchema } from "../queries";
import { NodeIcon } from "./NodeIcon";

export const DRAGGED_TYPE = "application/x-pagehand-node";

interface PaletteProps {
  schema: FlowSchema;
  /** What the new node will be joined to. */
  anchor: Anchor;
  onPick: (type: string) => void;
  onClose: () => void;
  onEscape: () => void;
}

export function Palette({ schema, anchor, onPick, onClose, onEscape }: PaletteProps) {
  const [search, setSearch] = useState("");
  const input = useRef<HTMLInputElement>(null);
  const close = useEffectEvent(onClose);
  useEffect(() => {
    input.current?.focus();
    const closeOutside = ({ target }: Event) => (target as Element).closest(".flow-palette") || close();
    document.addEventListener("pointerdown", closeOutside, true);
    return () => document.removeEventListener("pointerdown", closeOutside, true);
  }, []);

  const holds = (text: string) => text.toLowerCase().includes(search.trim().toLowerCase());
  // From a step's port comes a step, and from an AI agent's extensions port an extension.
  const fits = (type: string) =>
    anchor.port === undefined ? !anchor.at || isExtension({ type }) : type !== "start" && !isExtension({ type });
  const all = Object.entries(NODE_TYPES)
    .filter(([type]) => fits(type))
    .map(([type, { label, category }]) => {
      return { type, label, category, help: schema.$defs[type]?.description ?? "" };
    });
  const byName = all.filter(({ type, label }) => holds(`${label} ${type}`));
  const found = byName.length > 0 ? byName : all.filter(({ help }) => holds(help));

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, button")];
    const at = stops.indexOf(event.target as HTMLElement);
    const exact = found.find(({ label }) => label.toLowerCase() === search.trim().toLowerCase());
    if (event.key === "Escape") {
      onClose();
      onEscape();
    } else if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else if (event.key === "Enter" && at === 0 && found[0]) onPick((exact ?? found[0]).type);
    else return;
    event.preventDefault();
  }

  return (
    <div className="flow-palette" role="dialog" aria-label="Add a node" onKeyDown={onKeyDown}>
      <input
        ref={input}
        className="input"
        type="search"
        aria-label="Search nodes"
        placeholder="Search nodes"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <div className="flow-palette-list">
        {found.length === 0 && <p className="hint">No node matches.</p>}
        {Object.entries(CATEGORIES).map(([category, title]) => {
          const types = found.filter((type) => type.category === category);
          return (
            types.length > 0 && (
              <fieldset key={category}>
                <legend className="call-caption">{title}</legend>
                {types.map(({ type, label, help }) => (
                  <button
                    key={type}
                    type="button"
                    draggable
                    onDragStart={(event) => event.dataTransfer.setData(DRAGGED_TYPE, type)}
                    onClick={() => onPick(type)}
                  >
                    <NodeIcon type={type} />
                    <span>
                      <strong>{label}</strong>{" "}
                      {isExtension({ type }) && (
                        <span className="badge" data-tone>
                          Extension
                        </span>
                      )}
                      <span className="hint">
                        <Prose text={help.split(/(?<=\.)\s/)[0] ?? ""} />
                      </span>
                    </span>
                  </button>
                ))}
              </fieldset>
            )
          );
        })}
      </div>
    </div>
  );
}

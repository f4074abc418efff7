import "./picker.css";
import { type LucideIcon, Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { flushSync } from "react-dom";
import { useModal } from "./Dialog";
import { isPlainEnter, Keys } from "./keys";
import { hasWords, QUERY_CHARS } from "./words";

export interface Choice {
  /** Needed only where two choices in a group may have one label. */
  id?: string;
  group: string;
  label: string;
  detail?: string;
  /** Words that find it, and are not shown. */
  keywords?: string;
  icon?: LucideIcon;
  keys?: string;
  /** The server found it for what was typed, so it is not filtered again. */
  found?: boolean;
  run: () => void;
}

interface PickerProps {
  label: string;
  placeholder: string;
  choices: Choice[];
  /** Shown when there is nothing to choose. */
  empty?: ReactNode;
  onQuery?: (query: string) => void;
  onClose: () => void;
}

const identify = ({ group, id, label }: Choice) => `${group}/${id ?? label}`;

/** A dialog in which typing narrows a list, and Enter picks from it. */
export function Picker({ label, placeholder, choices, empty = "Nothing matches.", onQuery, onClose }: PickerProps) {
  const id = useId();
  const [query, setQuery] = useState("");
  // By identity, so that a choice which arrives late does not slide under the Enter key.
  const [pointedAt, setPointedAt] = useState<string>();
  const matching = [
    ...choices.filter((choice) => !choice.found && hasWords(choice.label, query)),
    ...choices.filter(
      (choice) => !choice.found && hasWords([choice.label, choice.detail, choice.keywords].join(" "), query),
    ),
    ...choices.filter((choice) => choice.found),
  ];
  const groups = [...Map.groupBy(new Set(matching), (choice) => choice.group)];
  const shown = groups.flatMap(([, choices]) => choices);
  const active = shown.find((choice) => identify(choice) === pointedAt) ?? shown.at(0);

  function pick(choice: Choice) {
    // Closing returns the focus, which the choice may want to move.
    flushSync(onClose);
    choice.run();
  }

  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!active || !(step || isPlainEnter(event))) return;
    event.preventDefault();
    if (step) setPointedAt(identify(shown.at((shown.indexOf(active) + step) % shown.length) ?? active));
    else pick(active);
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape does what a click on the backdrop does
    <dialog
      ref={useModal()}
      className="dialog picker"
      aria-label={label}
      onCancel={onClose}
      onClick={(event) => event.target === event.currentTarget && onClose()}
    >
      <div className="picker-query">
        <Search />
        <input
          role="combobox"
          aria-label={label}
          aria-expanded={active !== undefined}
          aria-controls={id}
          aria-activedescendant={active && `${id}-${shown.indexOf(active)}`}
          autoComplete="off"
          spellCheck={false}
          maxLength={QUERY_CHARS}
          placeholder={placeholder}
          value={query}
          onKeyDown={onKeyDown}
          onChange={({ target: { value } }) => {
            setQuery(value);
            setPointedAt(undefined);
            onQuery?.(value);
          }}
        />
        <Keys keys="Esc" />
      </div>
      <div id={id} className="picker-list" role="listbox" aria-label="Choices" hidden={!active}>
        {groups.map(([group, choices]) => (
          <fieldset key={group} aria-label={group}>
            <p className="picker-group" aria-hidden>
              {group}
            </p>
            {choices.map((choice) => (
              <button
                key={identify(choice)}
                id={`${id}-${shown.indexOf(choice)}`}
                ref={choice === active ? reveal : undefined}
                type="button"
                role="option"
                tabIndex={-1}
                aria-selected={choice === active}
                onPointerMove={() => setPointedAt(identify(choice))}
                onClick={() => pick(choice)}
              >
                {choice.icon && <choice.icon />}
                <bdi className="picker-label truncate">{choice.label}</bdi>
                <span className="picker-detail truncate">{choice.detail}</span>
                {choice.keys && <Keys keys={choice.keys} />}
              </button>
            ))}
          </fieldset>
        ))}
      </div>
      <div className="picker-empty" role="status">
        {!active && empty}
      </div>
    </dialog>
  );
}

function reveal(option: HTMLElement | null) {
  option?.scrollIntoView({ block: "nearest" });
}

import "./mentions.css";
import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, type SyntheticEvent, useId, useState } from "react";
import { siteMembersQuery } from "../inbox/queries";
import { useSession } from "../session/session";
import { Avatar } from "../ui/Avatar";
import { isPlainEnter } from "../ui/keys";

const SHOWN = 6;
/** An `@` that begins a word, with what has been typed after it. */
const BEGUN = /(?<![\p{Cased}\p{N}])@(?!\s)([^@\n]{0,60})$/u;

interface Options {
  site: string;
  text: string;
  isNote: boolean;
  /** Puts `piece` in place of that stretch of the text. */
  replace: (from: number, to: number, piece: string) => void;
}

/** Completes a colleague's name after `@` in a note. It only writes text: the server finds whom that names. */
export function useMentioning({ site, text, isNote, replace }: Options) {
  const id = useId();
  const self = useSession().member.id;
  const team = useQuery({ ...siteMembersQuery(site), enabled: isNote || text.includes("@") }).data ?? [];
  const colleagues = team.filter(({ id }) => id !== self).sort((a, b) => a.name.localeCompare(b.name));
  const [caret, setCaret] = useState<number>();
  const [closedAt, setClosedAt] = useState<number>();
  const [pointedAt, setPointedAt] = useState<string>();

  const begun = isNote && caret !== undefined ? BEGUN.exec(text.slice(0, caret)) : null;
  if (closedAt !== undefined && text[closedAt] !== "@") setClosedAt(undefined);
  const typed = plain(begun?.[1] ?? "");
  const fits = ({ name, email }: Colleague) => plain(` ${name} ${email}`).includes(` ${typed}`);
  // A space after a whole name has finished it.
  const isFinished = team.some(({ name }) => `${plain(name)} ` === typed);
  const shown = begun && begun.index !== closedAt && !isFinished ? colleagues.filter(fits).slice(0, SHOWN) : [];
  const active = shown.find(({ id }) => id === pointedAt) ?? shown[0];

  function pick({ name, email }: Colleague) {
    if (!begun) return;
    const isShared = team.filter((other) => other.name.toLowerCase() === name.toLowerCase()).length > 1;
    replace(begun.index, begun.index + begun[0].length, `@${isShared ? email : name} `);
    setPointedAt(undefined);
  }

  /** Returns whether the key was the list's. */
  function takesKey(event: KeyboardEvent): boolean {
    if (!active || event.nativeEvent.isComposing) return false;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setPointedAt(shown.at((shown.indexOf(active) + step) % shown.length)?.id);
    else if (event.key === "Escape") setClosedAt(begun?.index);
    else if (isPlainEnter(event) || (event.key === "Tab" && !event.shiftKey)) pick(active);
    else return false;
    event.preventDefault();
    return true;
  }

  const followCaret = ({ currentTarget }: SyntheticEvent<HTMLTextAreaElement>) => setCaret(currentTarget.selectionEnd);
  return {
    takesKey,
    /** For the field. */
    field: {
      onSelect: followCaret,
      onInput: followCaret,
      onBlur: () => setCaret(undefined),
      "aria-controls": active && id,
      "aria-activedescendant": active && `${id}-${active.id}`,
    },
    /** A colleague whom a reply names, as if it were a note. */
    misplaced: isNote ? undefined : colleagues.find(({ name }) => text.includes(`@${name}`))?.name,
    list: active && (
      <div id={id} className="menu mention-list" role="listbox" aria-label="Colleagues">
        {shown.map((colleague) => (
          <button
            key={colleague.id}
            id={`${id}-${colleague.id}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={colleague === active}
            // The field keeps the focus, and a phone its keyboard.
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => pick(colleague)}
          >
            <Avatar name={colleague.name} />
            <bdi className="truncate">{colleague.name}</bdi>
            <span className="hint truncate">{colleague.email}</span>
          </button>
        ))}
      </div>
    ),
  };
}

type Colleague = { id: string; name: string; email: string };

/** Without case and accents. */
const plain = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

import "./selection.css";
import { Check, Flag, Tag, UserRoundCheck, UserRoundPlus, X } from "lucide-react";
import { useState } from "react";
import type { Conversation, Priority, TagChanges } from "../api/types";
import { useCommands } from "../commands/commands";
import { AssignPicker } from "../inbox/triage";
import { ActButton } from "../sending/ActButton";
import { type Part, useBatch } from "../sending/batches";
import { useSession } from "../session/session";
import { PriorityPicker } from "../tags/priority";
import { fold } from "../tags/queries";
import { TagPicker } from "../tags/TagPicker";
import { Button } from "../ui/Button";
import { MOST_SELECTED, type Selection } from "./useSelection";

/** What can be done with the ticked conversations. Its keys go before those of the conversation that is open. */
export function SelectionBar({ selection }: { selection: Selection }) {
  const { chosen, hasAll, clear } = selection;
  const self = useSession().member.id;
  const { sendBatch } = useBatch();
  const [picker, setPicker] = useState<"assign" | "tags" | "priority">();
  const close = () => setPicker(undefined);
  const unresolved = chosen.filter(({ status }) => status !== "resolved");

  function apply(verb: string, to: Conversation[], part: (one: Conversation) => Pick<Part, "deed" | "undo">) {
    const parts = to.map((one) => ({ conversation: one.id, seen: selection.seenAt(one.id), ...part(one) }));
    if (parts.length > 0) sendBatch(verb, parts);
  }

  function assign(member: string | null) {
    apply(member ? "Assigned" : "Unassigned", unresolved, ({ assignee }) => ({
      deed: { kind: "assign", member },
      undo: { kind: "assign", member: assignee?.id ?? null, ifStill: member },
    }));
  }

  function tag({ add = [], remove = [] }: TagChanges) {
    apply(add.length > 0 ? "Tagged" : "Took a tag off", chosen, ({ tags }) => {
      const had = (name: string) => tags.some((held) => fold(held) === fold(name));
      return {
        deed: { kind: "tags", add, remove },
        undo: { kind: "tags", add: remove.filter(had), remove: add.filter((name) => !had(name)) },
      };
    });
  }

  function prioritise(priority: Priority) {
    apply("Set the priority of", chosen, (before) => ({
      deed: { kind: "priority", priority },
      undo: { kind: "priority", priority: before.priority, ifStill: priority },
    }));
  }

  function resolve() {
    apply("Resolved", unresolved, () => ({ deed: { kind: "resolve" }, undo: { kind: "undo-resolve" } }));
    clear();
  }

  const pick = (which: typeof picker, among: Conversation[]) => () => among.length > 0 && setPicker(which);
  const group = "Selected conversations";
  useCommands([
    { group, label: "Assign the selected…", icon: UserRoundPlus, keys: "A", run: pick("assign", unresolved) },
    { group, label: "Assign the selected to me", icon: UserRoundCheck, keys: "Shift+A", run: () => assign(self) },
    { group, label: "Tag the selected…", icon: Tag, keys: "T", run: pick("tags", chosen) },
    { group, label: "Set the priority of the selected…", icon: Flag, keys: "Shift+P", run: pick("priority", chosen) },
    { group, label: "Resolve the selected", icon: Check, keys: "Shift+E", run: resolve },
    { group, label: "Stop selecting", icon: X, keys: "Esc", run: clear },
  ]);

  const [none, noneUnresolved] = [chosen.length === 0, unresolved.length === 0];
  return (
    <section className="selection-bar" aria-label="Selected conversations">
      <div className="selection-count">
        <p role="status">
          {none ? "Choose conversations" : `${chosen.length} selected`}
          {chosen.length === MOST_SELECTED && <span className="hint"> (the most at once)</span>}
        </p>
        {!hasAll && (
          <Button small look="quiet" onClick={selection.takeAll}>
            Select all
          </Button>
        )}
        <Button look="quiet" icon={X} aria-label="Stop selecting" onClick={clear} />
      </div>
      <div className="selection-actions">
        <Button disabled={noneUnresolved} onClick={pick("assign", unresolved)}>
          Assign
        </Button>
        <Button disabled={none} onClick={pick("tags", chosen)}>
          Tag
        </Button>
        <Button disabled={none} onClick={pick("priority", chosen)}>
          Priority
        </Button>
        <ActButton look="primary" disabled={noneUnresolved} onClick={resolve}>
          Resolve
        </ActButton>
      </div>
      {picker === "assign" && <AssignPicker conversations={unresolved} onAssign={assign} onClose={close} />}
      {picker === "tags" && (
        <TagPicker
          sites={[...new Set(chosen.map(({ site }) => site))]}
          held={chosen.map(({ tags }) => tags)}
          onChange={tag}
          onClose={close}
        />
      )}
      {picker === "priority" && <PriorityPicker onPick={prioritise} onClose={close} />}
    </section>
  );
}

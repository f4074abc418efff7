import "./tags.css";
import { Flag, Tag, X } from "lucide-react";
import { useRef, useState } from "react";
import type { Conversation } from "../api/types";
import type { Command } from "../commands/commands";
import { useSend } from "../sending/acts";
import { Button } from "../ui/Button";
import { PRIORITIES, PriorityBadge, PriorityPicker } from "./priority";
import { TagPicker } from "./TagPicker";

const TAGS_IN_A_ROW = 3;

/** The two pickers of one conversation, and the commands that open them. */
export function useTagging({ id, site, tags, priority }: Conversation) {
  const send = useSend(id);
  const [picker, open] = useState<"tags" | "priority">();
  const close = () => open(undefined);
  const commands: Command[] = [
    { group: "Conversation", label: "Tag…", icon: Tag, keys: "T", run: () => open("tags") },
    { group: "Conversation", label: "Set the priority…", icon: Flag, keys: "Shift+P", run: () => open("priority") },
  ];
  const dialog = (
    <>
      {picker === "tags" && (
        <TagPicker
          sites={[site]}
          held={[tags]}
          onChange={(changes) => send({ kind: "tags", ...changes })}
          onClose={close}
        />
      )}
      {picker === "priority" && (
        <PriorityPicker current={priority} onPick={(to) => send({ kind: "priority", priority: to })} onClose={close} />
      )}
    </>
  );
  return { commands, open, dialog };
}

export function TagsSection({ conversation }: { conversation: Conversation }) {
  const send = useSend(conversation.id);
  const { open, dialog } = useTagging(conversation);
  const { label, icon, tone } = PRIORITIES[conversation.priority];
  const adder = useRef<HTMLButtonElement>(null);
  function remove(name: string) {
    send({ kind: "tags", remove: [name] });
    // The button that has the focus is about to go.
    adder.current?.focus();
  }
  return (
    <section className="sidebar-section tags-section" aria-label="Tags and priority">
      <Button small icon={icon} data-tone={tone} onClick={() => open("priority")}>
        {label} priority
      </Button>
      <Button small icon={Tag} ref={adder} onClick={() => open("tags")}>
        Add tag
      </Button>
      {conversation.tags.length > 0 && (
        <ul className="tags">
          {conversation.tags.map((name) => (
            <li key={name} className="tag">
              <bdi className="truncate" title={name}>
                {name}
              </bdi>
              {/* The second half of a double click would land on the next tag. */}
              <button
                type="button"
                aria-label={`Remove the tag ${name}`}
                onClick={({ detail }) => detail < 2 && remove(name)}
              >
                <X />
              </button>
            </li>
          ))}
        </ul>
      )}
      {dialog}
    </section>
  );
}

/** A line in the conversation's row, if it has anything to say. */
export function RowMarks({ conversation: { tags, priority } }: { conversation: Conversation }) {
  if (tags.length === 0 && priority === "normal") return null;
  const more = tags.slice(TAGS_IN_A_ROW);
  return (
    <span className="tags-in-row">
      {priority !== "normal" && <PriorityBadge priority={priority} />}
      {tags.slice(0, TAGS_IN_A_ROW).map((name) => (
        <span key={name} className="tag">
          <bdi className="truncate">{name}</bdi>
        </span>
      ))}
      {more.length > 0 && <span title={more.join(", ")}>+{more.length}</span>}
    </span>
  );
}

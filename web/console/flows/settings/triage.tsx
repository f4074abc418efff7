// The settings of a node that tags a conversation and sets its priority.

import "../../tags/tags.css";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { PRIORITY_OPTIONS } from "../../tags/priority";
import { TagPicker } from "../../tags/TagPicker";
import { Button } from "../../ui/Button";
import { strings } from "../model/flow";
import { Choice, Frame, type SettingProps } from "./controls";

export function TagList({ site, ...setting }: SettingProps & { site: string }) {
  const [isPicking, setPicking] = useState(false);
  const names = [...new Set(strings(setting.value))];
  function change({ add = [], remove = [] }: { add?: string[]; remove?: string[] }) {
    const gone = remove.map((name) => name.toLowerCase());
    const changed = [...names.filter((name) => !gone.includes(name.toLowerCase())), ...add];
    setting.onChange(changed.length > 0 ? changed : undefined);
  }
  return (
    <Frame {...setting} group>
      {() => (
        <div className="tags">
          {names.map((name) => (
            <span key={name} className="tag">
              <bdi className="truncate">{name}</bdi>
              <button type="button" aria-label={`Take out ${name}`} onClick={() => change({ remove: [name] })}>
                <X />
              </button>
            </span>
          ))}
          <Button small icon={Plus} onClick={() => setPicking(true)}>
            Choose a tag
          </Button>
          {isPicking && <TagPicker sites={[site]} held={[names]} onChange={change} onClose={() => setPicking(false)} />}
        </div>
      )}
    </Frame>
  );
}

export function PriorityChoice(setting: SettingProps) {
  const labels = { "": "Leave it as it is", ...Object.fromEntries(PRIORITY_OPTIONS) };
  return <Choice {...setting} labels={labels} onChange={(value) => setting.onChange(value || undefined)} />;
}

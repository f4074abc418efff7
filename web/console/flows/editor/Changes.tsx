import { diffWordsWithSpace } from "diff";
import { useMemo, useState } from "react";
import { Prose } from "../../catalogue/Prose";
import { Button } from "../../ui/Button";
import { type Change, listChanges } from "../model/changes";
import type { Flow } from "../model/flow";
import { labelOf } from "../settings/Fields";
import { SettingValues, showSetting } from "./SettingValues";

const MOST_SHOWN = 8;
/** Past this, two texts have too little in common for marks to help, and finding them takes long. */
const MOST_EDITS = 300;
const TONES = { Adds: "success", Removes: "danger", Changes: "accent" };

export function Changes({ before, after }: { before: Flow; after: Flow }) {
  const [showsAll, setShowsAll] = useState(false);
  const changes = listChanges(before, after);
  if (changes.length === 0) return <p className="hint">No setting or edge differs.</p>;
  const shown = showsAll ? changes : changes.slice(0, MOST_SHOWN);
  return (
    <ul className="flow-changes" aria-label="Changes">
      {shown.map((change) => (
        <li key={change.verb + change.text} data-tone={TONES[change.verb]}>
          <Item change={change} />
        </li>
      ))}
      {shown.length < changes.length && (
        <li>
          <Button small onClick={() => setShowsAll(true)}>
            Show {changes.length - shown.length} more
          </Button>
        </li>
      )}
    </ul>
  );
}

function Item({ change: { verb, text, settings } }: { change: Change }) {
  const summary = (
    <>
      <strong>{verb}</strong> <Prose text={text} />
    </>
  );
  if (settings.length === 0) return summary;
  return (
    <details open={verb === "Changes"}>
      <summary>{summary}</summary>
      {verb === "Changes" ? (
        settings.map(({ name, before, after }) => (
          <SideBySide
            key={name}
            label={labelOf(name)}
            before={showSetting(name, before)}
            after={showSetting(name, after)}
          />
        ))
      ) : (
        <SettingValues settings={settings.map(({ name, before, after }) => [name, before ?? after])} />
      )}
    </details>
  );
}

function SideBySide({ label, before, after }: { label: string; before: string; after: string }) {
  const parts = useMemo(() => diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS }), [before, after]);
  const side = (whole: string, Mark: "del" | "ins") =>
    parts
      ?.filter(({ added, removed }) => !(Mark === "del" ? added : removed))
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts have nothing else to go by
      .map(({ value, added, removed }, index) => (added || removed ? <Mark key={index}>{value}</Mark> : value)) ??
    whole;
  return (
    <dl className="flow-values flow-side-by-side">
      <div>
        <dt>{label}, before</dt>
        <dd dir="auto">{side(before, "del")}</dd>
      </div>
      <div>
        <dt>{label}, after</dt>
        <dd dir="auto">{side(after, "ins")}</dd>
      </div>
    </dl>
  );
}

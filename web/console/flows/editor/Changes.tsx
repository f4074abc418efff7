import { Prose } from "../../catalogue/Prose";
import { listChanges } from "../model/changes";
import type { Flow } from "../model/flow";

const MOST_SHOWN = 8;
const TONES = { Adds: "success", Removes: "danger", Changes: "accent" };

export function Changes({ before, after }: { before: Flow; after: Flow }) {
  const changes = listChanges(before, after);
  if (changes.length === 0) return <p className="hint">No setting or edge differs.</p>;
  return (
    <ul className="flow-changes" aria-label="Changes">
      {changes.slice(0, MOST_SHOWN).map(({ verb, text }) => (
        <li key={verb + text} data-tone={TONES[verb]}>
          <strong>{verb}</strong> <Prose text={text} />
        </li>
      ))}
      {changes.length > MOST_SHOWN && <li className="muted">And {changes.length - MOST_SHOWN} more.</li>}
    </ul>
  );
}

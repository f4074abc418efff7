import { ActButton } from "../sending/ActButton";

const KEYS = ["Enter", "Escape", "Tab"];

/** Presses a key where the visitor's focus is. */
export function PageKeys({ paused, onPress }: { paused: boolean; onPress: (key: string) => void }) {
  return (
    <fieldset className="their-page-keys" aria-label="Press a key on their page">
      <span className="hint">Press on their page</span>
      {KEYS.map((key) => (
        <ActButton key={key} small paused={paused} onClick={() => onPress(key)}>
          {key}
        </ActButton>
      ))}
    </fieldset>
  );
}

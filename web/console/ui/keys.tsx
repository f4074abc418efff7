import type { KeyboardEvent } from "react";

/** Enter without Shift, and not the Enter that ends an IME composition. Safari marks that one by key code alone. */
export function isPlainEnter(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && event.keyCode !== 229;
}

const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** Keys as in `Mod+K` or `Shift+E`, where Mod is Command or Control. */
export function Keys({ keys }: { keys: string }) {
  return (
    <span className="keys">
      {keys.split("+").map((key) => (
        <kbd key={key}>{key === "Mod" ? MOD : key}</kbd>
      ))}
    </span>
  );
}

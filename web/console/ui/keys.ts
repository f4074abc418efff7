import type { KeyboardEvent } from "react";

/** Enter without Shift, and not the Enter that ends an IME composition. Safari marks that one by key code alone. */
export function isPlainEnter(event: KeyboardEvent): boolean {
  return event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && event.keyCode !== 229;
}

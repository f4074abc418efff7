// Buttons that count only a press which the visitor made, and made after they could have seen them.

import { isTrusted } from "../../widget/ui/shield";

const DELAY_MS = 600;

/** A popover closes at a press anywhere else, unless that is on a button which opens it. */
function openPopover() {
  const closable = document.querySelectorAll("[popover]:not([popover=manual])");
  return [...closable].findLast((popover) => "popover" in popover && popover.matches(":popover-open")) ?? null;
}

export function deliberately(
  buttons: HTMLButtonElement[],
  pressed: (button: HTMLButtonElement) => void,
  signal: AbortSignal,
) {
  let isReady = false;
  let timer: number;
  /** Whether the pointer went down before then. */
  let wasEarly = false;

  function setReady(ready: boolean) {
    isReady = ready;
    for (const button of buttons) {
      button.setAttribute("aria-disabled", String(!ready));
      button.popoverTargetAction = "show";
      button.popoverTargetElement = openPopover();
    }
  }

  /** For whenever the buttons come anew before the visitor's eyes. */
  function postpone() {
    clearTimeout(timer);
    setReady(false);
    if (!document.hidden) timer = setTimeout(setReady, DELAY_MS, true);
  }

  for (const button of buttons) {
    button.addEventListener("pointerdown", () => {
      wasEarly = !isReady;
      // Someone who keeps tapping at what was there before has still not seen it.
      if (wasEarly) postpone();
    });
    button.addEventListener("click", (event) => {
      event.preventDefault();
      const isByPointer = event.detail > 0;
      if (isTrusted(event) && isReady && !(isByPointer && wasEarly)) pressed(button);
    });
  }
  document.addEventListener("visibilitychange", postpone, { signal });
  postpone();
  return { postpone };
}

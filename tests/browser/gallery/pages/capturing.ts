// Listeners that come before all others: shortcuts on the window, and a page that takes the wheel and every touch.

import { add, misfire, STREET } from "./shop";

add(STREET);
function take(event: Event) {
  const { localName, isContentEditable } = event.target as HTMLElement;
  if (localName === "input" || (isContentEditable && event.currentTarget === window)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  misfire(event.type);
}
addEventListener("keydown", take, true);
for (const type of ["keypress", "keyup", "wheel", "touchmove", "mousedown", "click"]) {
  document.addEventListener(type, take, { capture: true, passive: false });
}

import { createFocusTrap } from "focus-trap";
import { add, EDIT, FORM, onClick } from "./shop";

add(`${EDIT}<form hidden onsubmit="return false">${FORM}</form>`);
const form = document.querySelector("form");
const trap = createFocusTrap(form, { onDeactivate: () => form.setAttribute("hidden", "") });
onClick("edit", () => {
  form.hidden = false;
  trap.activate();
});
onClick("done", () => trap.deactivate());

import { add, EDIT, FORM, onClick } from "./shop";

add(`${EDIT}<dialog closedby=any>${FORM}</dialog>
<style>
  dialog { translate: -10px; overflow: hidden }
  dialog > :last-child { margin-bottom: 0 }
  ::backdrop { background: #0008 }
</style>`);
const dialog = document.querySelector("dialog");
onClick("edit", () => dialog.showModal());
onClick("done", () => dialog.close());
// The usual test for a click on the backdrop.
dialog.addEventListener("click", ({ clientX }) => clientX > dialog.getBoundingClientRect().right && dialog.close());

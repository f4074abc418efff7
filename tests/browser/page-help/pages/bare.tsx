// A page with no roles: its controls are `div`s with click handlers. Each press adds its words to `state.pressed`.

// biome-ignore-all lint/a11y: that is the point of this page.

import $ from "jquery";
import { add, addStyle, FREQUENCIES, main, set } from "./app";
import { render } from "./react";

const pressed = [];
set("pressed", pressed);

addStyle(`
  .hand { cursor: pointer }
  #veil { position: fixed; inset: 0; background: #0006 }
  #box { position: fixed; inset: 30% 20%; background: white }`);
add(`
<div id="pointer" class="hand">Listener with a pointer</div>
<div id="plain">Listener with no sign</div>
<div id="property">Handler as a property</div>
<div onclick="state.pressed.push(this.textContent)">Handler as an attribute</div>
<div id="direct">Bound by jQuery</div>
<div id="list"><div class="row">Delegated by jQuery</div><div>Only text</div></div>
<div id="card" class="hand">Spring box, 12 euros <button>Add</button></div>
<div id="dropdown"><div class="hand">Monthly</div><div hidden>
  ${FREQUENCIES.map((name) => `<div class="hand">${name}</div>`).join("")}</div></div>
<div id="open" class="hand">Close account</div>
<div id="note" contenteditable aria-label="Note for the driver" style="border: 1px solid"></div>
<div id="modal" hidden><div id="veil"></div><div id="box">Are you sure? <span class="hand">Keep it</span></div></div>`);

const note = ({ currentTarget }) => pressed.push(currentTarget.firstChild.textContent);
for (const id of ["pointer", "plain", "card"]) document.getElementById(id).addEventListener("click", note);
document.getElementById("property").onclick = note;
$("#direct").on("click", note);
$("#list").on("click", ".row", note);

const [chosen, options] = main.querySelector("#dropdown").children;
chosen.addEventListener("click", () => options.toggleAttribute("hidden"));
options.addEventListener("click", ({ target }) => {
  set("frequency", target.textContent);
  chosen.textContent = target.textContent;
  options.hidden = true;
});
for (const id of ["open", "box"]) {
  document
    .getElementById(id)
    .addEventListener("click", () => set("dialog", !main.querySelector("#modal").toggleAttribute("hidden")));
}
main.querySelector("#note").addEventListener("input", ({ target }) => set("note", target.textContent));

render(<div onClick={note}>Handled by React</div>);

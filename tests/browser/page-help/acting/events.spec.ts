// The page cannot tell an action from the visitor's own, except by `isTrusted`.

import { expect, test } from "./fixtures";

function record() {
  window.log = [];
  const types =
    "pointerover pointerenter pointerout pointerleave pointerdown pointerup mouseover mouseenter mouseout mouseleave " +
    "mousedown mouseup click focus focusin blur focusout keydown keypress keyup input change submit cancel";
  const fields = "button buttons detail pointerType pressure key code keyCode charCode bubbles cancelable".split(" ");
  const note = (event) => {
    const { id } = event.target;
    if (!id) return;
    const box = event.target.getBoundingClientRect();
    const isOnIt =
      /down|up/.test(event.type) && event.clientX > box.left && event.clientY > box.top && event.clientX < box.right;
    log.push(`${event.type} ${id} ${fields.map((field) => event[field] ?? "").join()} ${isOnIt}`);
  };
  for (const type of types.split(" ")) document.documentElement.addEventListener(type, note, true);
  addEventListener("submit", (event) => event.preventDefault());
}

const BODY = `<form id="form">
  <p id="row"><button id="plain" type="button"><b id="bold">Plain</b></button></p>
  <p><button id="nopointer" type="button" onpointerdown="event.preventDefault()">No pointer</button></p>
  <p><button id="nomouse" type="button" onmousedown="event.preventDefault()">No mouse</button></p>
  <p id="bare" onpointerdown="this.setPointerCapture(event.pointerId); this.releasePointerCapture(event.pointerId)">Bare</p>
  <p><input id="gift" type="checkbox" aria-label="Gift"></p>
  <p><input id="street" aria-label="Street"><button id="off" disabled type="button">Off</button><a id="skipped" href="/" tabindex="-1">Skipped</a>
  <input id="slow" type="radio" name="speed" checked><input id="fast" type="radio" name="speed">
  <select id="size"><option>S<option disabled>M<option>L</select><input id="range" type="range">
  <input id="deaf" onkeydown="if (event.key !== 'Tab') event.preventDefault()">
  <button id="opener" type="button" onclick="modal.showModal()">Open</button><button id="save">Save</button>
  </form><dialog id="modal"><button id="inside">Inside</button></dialog>`;

test("clicks and keys bring the events and effects of real ones", async ({ open, page, act }) => {
  const clicks = ["Plain", "No pointer", "No mouse", "Bare", "Gift", "Street"];
  const keys = "Enter Tab ArrowDown Tab ArrowDown Tab ArrowLeft Tab Enter Tab Enter Escape".split(" ");
  const state = () =>
    page.evaluate(() => [
      log.splice(0),
      document.activeElement.id,
      gift.checked,
      fast.checked,
      size.value,
      range.value,
      modal.open,
    ]);
  const play = async (click, press) => {
    await open(`${BODY}<script>(${record})()</script>`);
    const states = {};
    for (const [step, name] of [...clicks, ...keys].entries()) {
      await (clicks.includes(name) ? click(name) : press(name));
      states[`${step} ${name}`] = await state();
    }
    return states;
  };
  const ours = await play(
    async (text) => expect(await act("click", { text })).toMatchObject({ clicked: text }),
    async (key) => expect(await act("press_key", { key })).toMatchObject({ pressed: key }),
  );
  const real = await play(
    (text) => page.getByText(text, { exact: true }).or(page.getByLabel(text)).click(),
    (key) => page.keyboard.press(key),
  );
  // A real mouse also hears of the dialog that opens under it.
  for (const states of [ours, real]) {
    for (const [step, state] of Object.entries(states)) {
      if (keys.includes(step.split(" ")[1])) state[0] = state[0].filter((line) => !/^(pointer|mouse)/.test(line));
    }
  }
  expect(ours).toEqual(real);
});

// Acting on pages that use no library.

import { htmlPage } from "../../support/host";
import { expect, test } from "./fixtures";

const PRESSES = `<script>window.pressed = []; addEventListener("click", (event) => pressed.push(event.composedPath()[0].id), true)</script>`;

test("what the visitor could not press is not pressed, by any road", async ({ open, page, act, refOf }) => {
  await open(`${PRESSES}<button hidden>Hidden</button><button disabled>Disabled</button>
    <div aria-disabled="true"><button>Greyed</button></div><div inert><button>Inert</button></div>
    <p style="position: relative"><button>Covered</button><span style="position: absolute; inset: -9px"></span></p>
    <label for="secret">Forwards</label><label for="file">Upload</label><input id="file" type="file" aria-label="Photo">
    <form><input aria-label="Before"><span data-pagehand-private><input id="secret" type="checkbox"><button>Private</button></span>
    <select autocomplete="cc-exp-month" aria-label="Month"><option>01<option>02</select></form>
    <a href="/x" target="_blank">New tab</a><a href="mailto:a@example.com">Mail</a>
    <div role="combobox" aria-label="Expiry year" aria-controls="years"></div><ul id="years" role="listbox"><li role="option">2030</ul>
    <div id="card" role="button" aria-label="Order" style="display: grid; place-items: center; height: 99px"><button id="delete">Delete</button></div>`);
  for (const [text, reason] of Object.entries({
    Hidden: "Nothing visible",
    Disabled: "disabled",
    Greyed: "disabled",
    Inert: "covered",
    Covered: "covered",
    Private: "Nothing visible",
    Forwards: "private",
    Upload: "only the visitor",
    "New tab": "opens a new tab",
    Mail: "another program",
    Month: "fill_field",
    2030: "only the visitor may enter",
  })) {
    expect.soft((await act("click", { text })).error, text).toContain(reason);
  }
  const ref = await refOf('textbox "Before"');
  expect((await act("press_key", { key: "Enter", ref })).error).toContain("private");
  expect((await act("press_key", { key: "Tab", ref })).note).toContain('"Month"');
  expect((await act("press_key", { key: "ArrowDown" })).error).toContain("only the visitor may enter");
  await page.locator("#secret").focus();
  expect((await act("press_key", { key: "Enter" })).error).toContain("private");
  expect(await page.evaluate(() => pressed)).toEqual([]);

  await act("click", { text: "Order" });
  expect(await page.evaluate(() => pressed)).toEqual(["card"]);
});

test("a click waits for what it set off, and says what came of it", async ({ open, page, act, host }) => {
  await open(`<button>Idle</button><p id="out"></p><button>Twin</button><a href="/">Twin</a>
    <button onclick="fetch('/slow').then(() => out.textContent = 'Fetched')">Fetch</button>
    <button onclick="this.ariaBusy = true; setTimeout(() => { this.ariaBusy = false; out.textContent = 'Spun' }, 900)">Spin</button>
    <button onclick="history.pushState(null, '', '/orders?token=SECRET')">Route</button>
    <button onclick="out.textContent = confirm('Sure?')">Ask</button>
    <a href="data:text/plain,1" download="a.txt">Invoice</a>
    <form><input required aria-label="Postcode"><button>Send</button></form>
    <button popovertarget="tip">Tip</button><p id="tip" popover>A tip</p>`);
  const click = (text: string, more = {}) => act("click", { text, ...more });
  expect(await click("Idle")).toEqual({
    clicked: "Idle",
    role: "button",
    url: `${host.url}/account`,
    changes: "",
    note: "Nothing on the page changed.",
  });
  expect((await click("Twin")).error).toContain('2 things: button "Twin", link "Twin"');
  await page.route("**/slow", (route) => setTimeout(() => route.fulfill({ body: "" }), 900));
  expect((await click("Fetch")).changes).toContain("Fetched");
  expect(await page.evaluate(() => String(fetch))).toContain("function fetch()");
  expect((await click("Spin")).changes).toContain("Spun");
  page.once("dialog", (dialog) => dialog.dismiss());
  expect((await click("Ask")).note).toContain("answer was Cancel");
  const download = page.waitForEvent("download");
  expect((await click("Invoice")).note).toContain("download");
  await download;
  expect((await click("Send")).note).toBe('"Postcode" is empty or invalid.');
  expect((await click("Tip")).changes).toContain("A tip");
  expect((await act("press_key", { key: "Escape" })).changes).toContain('- "A tip"');
  expect(await click("Route")).toMatchObject({ url: `${host.url}/orders`, note: undefined });
});

test("shadow roots and frames are acted in like the rest", async ({ open, page, act, host }) => {
  host.serve("/sent", htmlPage("<p>Thank you"));
  host.serve(
    "/frame",
    htmlPage(`<form action="/sent" style="margin-top: 200vh"><label>Coupon <input name="coupon"></label>
    <label>Wrap <select name="wrap"><option>No<option>Yes</select></label><div contenteditable aria-label="Card" role="textbox">Old</div></form>`),
  );
  await open(`<fancy-button><template shadowrootmode="open"><button onclick="this.getRootNode().host.append('ed')"><slot></slot></button></template>Pick</fancy-button>
    <iframe src="/frame" style="margin-top: 150vh; padding: 9px; border: 20px solid"></iframe>`);
  expect((await act("click", { text: "Pick" })).changes).toContain('"Picked"');
  for (const [field, value] of Object.entries({ Wrap: "Yes", Card: "Happy birthday", Coupon: "TEN" })) {
    expect(await act("fill_field", { field, value })).toMatchObject({ filled: field });
  }
  await expect(page.frameLocator("iframe").getByLabel("Card")).toHaveText("Happy birthday");
  expect((await act("press_key", { key: "Enter" })).changes).toContain("Thank you");
  expect(page.frames()[1].url()).toContain("coupon=TEN&wrap=Yes");
});

test("actions take turns, and Stop ends one between its steps", async ({ open, page, act }) => {
  await open(`${PRESSES}<button id="a" onclick="setTimeout(() => pressed.push('answer'), 100)">A</button><button id="b">B</button>
    <button id="size" role="combobox" aria-label="Size" aria-expanded="false" aria-controls="list"
      onclick="this.ariaExpanded = true; list.hidden = false; setTimeout(() => stopper.abort())">S</button>
    <ul id="list" role="listbox" hidden><li id="large" role="option">L</ul>`);
  await page.evaluate(() => Promise.all(["A", "B"].map((text) => planOf("click", { text }).run())));
  expect((await act("fill_field", { field: "Size", value: "L" })).error).toContain("stopped");
  expect(await page.evaluate(() => pressed)).toEqual(["a", "answer", "b", "size"]);
});

test("a field that a page makes itself is set only if it takes the value", async ({ open, page, act }) => {
  const dropdown = (
    name: string,
    choose: string,
  ) => `<p><button type="button" role="combobox" aria-label="${name}" aria-expanded="false"
    onclick="this.ariaExpanded = !this.nextSibling.toggleAttribute('hidden')">Free</button><span role="listbox" hidden
    onclick="this.previousSibling.click(); ${choose}"><b role="option">Free</b> <b role="option">Cancel plan</b></span></p>`;
  await open(`${dropdown("Deaf", "")}${dropdown("Plan", "this.previousSibling.textContent = event.target.textContent")}
    <input role="combobox" aria-label="City" aria-expanded="false">
    <div role="slider" aria-label="Boxes" tabindex="0" aria-valuemin="1" aria-valuemax="9" aria-valuenow="2"
      onkeydown="this.ariaValueNow -= event.key === 'ArrowUp' ? -1 : 1">o</div>`);
  const fill = (field: string, value: string) => act("fill_field", { field, value });
  expect((await fill("Deaf", "Cancel plan")).error).toContain("did not keep");
  expect((await fill("City", "Atlantis")).note).toContain("stays as typed");
  expect((await fill("Boxes", "12")).error).toContain("from 1 to 9");
  await fill("Boxes", "7");
  await expect(page.getByRole("slider")).toHaveAttribute("aria-valuenow", "7");

  // The visitor would be asked about "plan", which is not what would be chosen.
  const asAi = page.evaluate(() => planOf("fill_field", { field: "Plan", value: "plan" }, { caller: "ai" }).run());
  await expect(asAi).rejects.toThrow('"Cancel plan" needs the visitor');
  await expect(page.getByRole("option")).toHaveCount(0);
  await fill("Plan", "plan");
  await expect(page.getByLabel("Plan")).toHaveText("Cancel plan");
});

test("Enter presses only what it was planned for", async ({ open, page, act: _ }) => {
  await open(`<div role="menu" tabindex="0" aria-activedescendant="edit"
    onkeydown="event.key === 'Enter' ? window.entered = true : this.setAttribute('aria-activedescendant', 'erase')">
    <p id="edit" role="menuitem">Edit<p id="erase" role="menuitem">Delete</div>`);
  await page.getByRole("menu").focus();
  const both = page.evaluate(() =>
    Promise.all(["ArrowDown", "Enter"].map((key) => planOf("press_key", { key }).run())),
  );
  await expect(both).rejects.toThrow("would now press something else");
  expect(await page.evaluate(() => window.entered)).toBeUndefined();
});

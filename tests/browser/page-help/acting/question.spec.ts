// Which actions the visitor is asked about. Each row has one element called X.

import { expect, test } from "./fixtures";

const form = (inside: string) => `<form>${inside}<button>Save</button></form>`;
const combobox = `<div role="combobox" aria-expanded="true" aria-controls="list" aria-label="Size" tabindex="0">S</div>`;
const list = `<ul role="listbox" id="list"><li role="option" tabindex="-1">X</li></ul>`;
const checkbox = `<label><input type="checkbox">X</label>`;
const radio = `<label><input type="radio" name="r">X</label>`;
const select = `<select aria-label="X"><option>true<option>false</select>`;

const CLICKS = {
  asked: [
    "<button>X</button>",
    "<div>X</div>",
    `<button role="switch" aria-checked="false">X</button>`,
    form(`<button type="button" role="switch" aria-checked="false">X</button>`),
    form(`<label><input type="checkbox" role="switch">X</label>`),
    form(`<label><input type="checkbox" onchange="this.form.submit()">X</label>`),
    checkbox,
    `<form>${checkbox}</form>`,
    `<form>${checkbox}<button hidden>Save</button></form>`,
    list,
    combobox + form(list),
    `<a href="/orders?delete=1">X</a>`,
    `<a href="/orders" data-turbo-method="delete">X</a>`,
    `<a href="/orders" data-method="delete">X</a>`,
    `<a href="/orders" hx-get="/delete">X</a>`,
    `<a href="/orders" onclick="remove()">X</a>`,
    `<a href="/orders" role="button">X</a>`,
    `<a href="/orders" download>X</a>`,
    `<a href="#">X</a>`,
    `<a href="#remove">X</a>`,
    `<a href="javascript:void 0">X</a>`,
    `<a href="http://localhost:1/">X</a>`,
    `<div aria-expanded="true"><a href="#">X</a></div>`,
    `<a href="#" role="option">X</a>`,
    `<p id="p" popover style="display: block"><button popovertarget="p">X</button></p>`,
    // Dressed as something harmless.
    `<form><button role="tab">X</button></form>`,
    `<form><button aria-expanded="false">X</button></form>`,
    `<form id="f"></form><input type="submit" form="f" role="option" value="X">`,
    `<form><button type="reset" aria-expanded="false">X</button></form>`,
    `<a role="tab" href="/orders?delete=1">X</a>`,
    `<a aria-expanded="false" href="http://localhost:1/">X</a>`,
    `<button role="tab" hx-delete="/account">X</button>`,
    `<div role="tab" aria-label="X"><button>Delete</button></div>`,
    `<button aria-label="Delete"><span role="tab">X</span></button>`,
    `<label role="tab" for="b">X</label><button id="b" aria-label="Delete"></button>`,
    `<label data-pagehand-safe role="tab" for="b">X</label><button id="b" aria-label="Delete"></button>`,
  ],
  unasked: [
    `<button role="tab">X</button>`,
    `<a role="tab" href="#">X</a>`,
    `<li role="tab"><a href="#pane">X</a></li>`,
    `<button aria-expanded="false">X</button>`,
    "<details><summary>X</summary></details>",
    `<button popovertarget="p">X</button><p id="p" popover></p>`,
    form(checkbox),
    form(radio),
    form(`<button type="button" role="checkbox" aria-checked="false">X</button>`),
    form(combobox) + list,
    `<a href="/orders">X</a>`,
    `<a href="#/orders">X</a>`,
    `<a href="#faq">X</a><p id="faq">`,
    "<div data-pagehand-safe><button>X</button></div>",
  ],
};

const KEYS = [
  ["Enter", "<button>X</button>", true],
  ["Enter", form(`<input aria-label="X">`), true],
  ["Enter", form(`<input aria-label="X" role="combobox" aria-expanded="false">`), true],
  ["Enter", form(checkbox), true],
  ["Enter", `<textarea aria-label="X"></textarea>`, true],
  ["Enter", `<button aria-expanded="true" aria-activedescendant="i">X</button><p id="i" role="menuitem">Delete`, true],
  ["Enter", `<a href="/orders">X</a>`, false],
  ["Enter", `<button role="tab">X</button>`, false],
  ["ArrowDown", radio, true],
  ["ArrowDown", select, true],
  ["ArrowDown", `<input type="range" aria-label="X">`, true],
  ["ArrowRight", form(`<button type="button" role="switch">X</button>`), true],
  ["ArrowDown", form(radio), false],
  ["ArrowDown", form(select), false],
  ["ArrowRight", `<button role="tab">X</button>`, false],
  ["Tab", combobox + list, true],
  ["Tab", "<button>X</button>", false],
  ["Escape", "<button>X</button>", false],
];

const FILLS = [
  [`<input aria-label="X">`, false],
  [`<input aria-label="X" hx-post="/save">`, true],
  [`<input aria-label="X" type="range">`, true, "50"],
  [`<input aria-label="X" role="combobox" aria-expanded="false">`, true, ""],
  [checkbox, true],
  [select, true],
  [form(checkbox), false],
  [form(select), false],
  [form(`<button type="button" role="switch" aria-checked="false">X</button>`), true],
  [`<button role="combobox" aria-expanded="false" aria-label="X">S</button>`, true],
  [form(`<button role="combobox" aria-expanded="false" aria-label="X">S</button>`), true],
  [form(`<button type="button" role="combobox" aria-expanded="false" aria-label="X">S</button>`), false],
];

test("whoever is not a member is asked, unless the press commits nothing", async ({ open, page, act: _ }) => {
  await open("");
  /** The callers who would be asked. */
  const asked = (html: string, name: string, input: object, context = {}) =>
    page.evaluate(
      ([html, name, input, context]) => {
        document.body.innerHTML = html;
        const { outline } = planOf("read_page", {}).run();
        const ref = /\[(e\d+)\] \w+ "X"/.exec(outline)?.[1];
        const target = name === "go_to" ? {} : ref ? { ref } : { text: "X" };
        const asks = (caller) => planOf(name, { ...target, ...input }, { caller, ...context }).question;
        return ["member", "api", "flow", "ai"].filter(asks).join(" ");
      },
      [html, name, input, context],
    );
  const [ALL, OTHERS] = ["member api flow ai", "api flow ai"];
  const rows = [
    ...CLICKS.asked.map((html) => ["click", {}, html, true]),
    ...CLICKS.unasked.map((html) => ["click", {}, html, false]),
    ...KEYS.map(([key, ...row]) => ["press_key", { key }, ...row]),
    ...FILLS.map(([html, isAsked, value = "true"]) => ["fill_field", { value }, html, isAsked]),
  ];
  for (const [name, input, html, isAsked] of rows) {
    const row = `${name} ${JSON.stringify(input)} ${html}`;
    expect.soft(await asked(html, name, input), row).toBe(isAsked ? OTHERS : "");
    if (!isAsked) expect.soft(await asked(`<div data-pagehand-confirm>${html}</div>`, name, input), row).toBe(ALL);
  }

  // A confirm region also holds for what reaches into it.
  const guarded = `<p data-pagehand-confirm><button id="b" aria-label="Delete"></button></p>`;
  expect(await asked(`<form><input aria-label="X">${guarded}</form>`, "press_key", { key: "Enter" })).toBe(ALL);
  expect(await asked(`<label role="tab" for="b">X</label>${guarded}`, "click", {})).toBe(ALL);
  expect(await asked(`<div data-pagehand-confirm>${form(combobox)}</div>${list}`, "click", {})).toBe(ALL);

  // Programs and flows that only name a plain field go on as they always have.
  expect(await asked(checkbox, "fill_field", { value: "true" }, { hasGrant: false })).toBe("ai");

  const links = `<a href="/orders">Orders</a><a href="/logout" data-method="delete">Out</a><a href="/hidden" hidden>H</a>
    <a href="/close" data-pagehand-confirm>Close</a>`;
  const paths = {
    "/orders": "",
    "/orders?a": "ai",
    "/orders#/a": "ai",
    "/logout": "ai",
    "/hidden": "ai",
    "/close": ALL,
  };
  for (const [path, callers] of Object.entries(paths))
    expect.soft(await asked(links, "go_to", { path }), path).toBe(callers);
});

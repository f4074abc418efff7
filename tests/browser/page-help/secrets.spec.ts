// Nothing that was typed, and nothing private, is in any result. Each secret here has `canary` in it, or 4242.

import { expect, type Reader, test, withoutNumbers } from "./reading";

/** All that any function makes of the page, less the numbers of refs and ports, which can look like a secret by chance. */
async function everything(reader: Reader) {
  const results = await reader.page.evaluate(() => [probe.read(), probe.info(), probe.labels()]);
  return withoutNumbers(JSON.stringify(results)).replaceAll(new URL(reader.page.url()).host, "host");
}

test("what was typed is not read, from its field or from where the page repeats it", async ({ reader, page }) => {
  await reader.show(
    `<label>Send <input id="text"> boxes</label><button aria-labelledby="text area editor">Go</button>
    <h2>Note <textarea id="area" aria-label="Note">canary</textarea></h2>
    <a href="/a?canary#canary">Edit <span id="editor" contenteditable aria-label="Title">canary</span></a>
    <div role="textbox" aria-label="Drawn">canary</div><div role="spinbutton" aria-label="Year" aria-valuenow="4242" aria-valuetext="canary">4242</div>
    <div role="slider" aria-label="Size" aria-valuetext="canary">o</div><input type="hidden" value="canary">
    <input id="mail" type="email" aria-label="Mail"><input id="own" aria-label="Name" oninput="this.setCustomValidity(this.value + ' is taken')">
    <input id="search" role="combobox" aria-label="Search" oninput="echo.textContent = 'No results for ' + this.value; document.title = add.ariaLabel = 'Add ' + this.value.toUpperCase()">
    <p id="echo"></p><button id="add">+</button>
    <input id="short" aria-label="Tag" oninput="tag.textContent = 'Create “' + this.value + '”'"><p id="tag"></p>
    <input id="card" aria-label="Card number" oninput="face.textContent = this.value.replace(/..../g, '$& ')"><p id="face"></p>
    <div style="position: relative"><div id="boxes" style="display: flex; height: 20px"></div>
      <input id="code" aria-label="Code" style="position: absolute; inset: 0" oninput="boxes.innerHTML = this.value.replace(/./g, '<p style=margin:0>$&</p>')"></div>
    <select autocomplete="cc-exp-year" aria-label="Until"><option>2030<option selected>2031</select>
    <fieldset><legend>Expiry</legend><div role="combobox" aria-label="Month" aria-expanded="true" aria-controls="months">07</div></fieldset>
    <div id="months" role="listbox"><div role="option" aria-selected="true">July</div></div>
    <p>Open https://shop.example/reset?token=canary now</p><iframe srcdoc="<input aria-label=Framed>"></iframe><p id="far"></p>
    <input id="shaped" aria-label="Plate" oninput="plate.textContent = this.defaultValue = this.value = this.value.toUpperCase()"><p id="plate"></p>`,
    "?canary#canary",
  );
  const typed = {
    shaped: "my canary",
    text: "one canary",
    area: "two canary",
    editor: "canary3",
    mail: "canary4",
    own: "canary5",
    search: "red canary",
    short: "zq",
    card: "4242424242424242",
    code: "9876",
  };
  for (const [id, value] of Object.entries(typed)) await page.locator(`#${id}`).fill(value);
  await page.frameLocator("iframe").getByRole("textbox").fill("far canary");
  await page.locator("#far").evaluate((far) => far.append("Dear far canary"));

  expect(await everything(reader)).not.toMatch(/canary|4242|zq|9 ?8 ?7 ?6/i);
  expect(await reader.lines()).toEqual(
    expect.arrayContaining([
      '[e] textbox "Send boxes" filled',
      '[e] button "Go"',
      '[e] textbox "Mail" filled invalid: "Not in the form that is asked for"',
      '[e] textbox "Name" filled invalid: "••• is taken"',
      '"No results for •••"',
      '[e] textbox "Code" filled',
      '[e] combobox "Until" secret filled options: "2030", "2031"',
      '[e] combobox "Month" expanded secret filled',
      '[e] option "July"',
      '"Open https://shop.example/reset now"',
    ]),
  );
  expect(await reader.lines()).not.toContain('"9"');

  const send = () => {
    document.body.append(`Sent: ${text.value}`);
    text.value = "";
  };
  expect(await reader.changesOf(() => page.evaluate(send))).toBe('~ [e] textbox "Send boxes"\n+ "Sent: •••"');
});

test("what the page or a caller put in a field is read where the page prints it", async ({ reader, page }) => {
  await reader.show(`<p>12 Baker Street, London NW1, for Ada Lovelace</p>
    <form onsubmit="event.preventDefault()"><input value="12 Baker Street"><input id="city"><input id="who"></form>
    <script>city.value = "London NW1"</script>`);
  const text = async () => (await reader.lines())[0];
  await page.locator("#who").fill("Ada Lovelace");
  expect(await text()).toBe('"12 Baker Street, London NW1, for •••"');
  await page.evaluate(() => {
    probe.supplied("Ada Lovelace");
    document.forms[0].requestSubmit();
  });
  expect(await text()).toBe('"12 Baker Street, London NW1, for Ada Lovelace"');
});

test("a caller's list of guesses does not show which one the visitor typed", async ({ reader, page }) => {
  await reader.show(`<p id="preview"></p><input id="pin" type="password"><input id="message">`);
  await page.locator("#pin").fill("4821");
  const previewOf = async (from: number) => {
    await page.evaluate(
      (guesses) => {
        probe.supplied(guesses);
        document.getElementById("message").value = document.getElementById("preview").textContent = guesses;
      },
      Array.from({ length: 100 }, (_, index) => from + index).join(" "),
    );
    return (await reader.lines())[0];
  };
  expect([await previewOf(4700), await previewOf(4800)]).toEqual(['"•••"', '"•••"']);
});

test("what is typed into libraries' fields is not read", async ({ reader, page }) => {
  for (const name of ["mui", "react-aria", "react-select", "jquery-ui"] as const) {
    await reader.open(name);
    if (name === "mui" || name === "react-aria") {
      await page.getByRole("spinbutton", { name: /year/i }).click();
      await page.keyboard.type("1987");
    }
    await page.getByLabel("Country", { exact: true }).first().pressSequentially("canary");
    expect(await reader.outline(), name).toMatch(/"Country".* filled/);
    expect(await everything(reader), name).not.toMatch(/canary|1987/i);
  }
});

test("a private region is not read, wherever its words are used", async ({ reader, page }) => {
  await reader.show(`<p>Balance <b id="sum" data-pagehand-private>canary</b> today</p>
    <button aria-labelledby="sum inner">Pay</button><h2>Hello <span class="pii">canary</span></h2>
    <label for="a" class="pii">canary</label><input id="a">
    <select aria-label="Account"><option class="pii" selected>canary<option>New</select>
    <table><tr class="pii"><td>canary<tr><td>Open<td class="pii"><a href="/canary">canary</a></table>
    <section class="pii"><p id="inner">canary</p><div id="host"><p>canary</p></div><iframe srcdoc="<h1>canary</h1>"></iframe>
      <label><input type="checkbox" hidden>canary</label><button aria-expanded="true" aria-controls="list">canary</button></section>
    <div id="list" role="listbox" style="position: absolute"><div role="option">canary</div></div>
    <div id="wrapper"><p>canary</p></div><iframe title="Plan" srcdoc="<p class=pii>canary</p><button>Change</button>"></iframe>
    <div class="danger" data-pagehand-safe><div id="zone"></div></div>
    <script>
      host.attachShadow({ mode: "open" }).innerHTML = "<button>canary</button><slot></slot>";
      wrapper.attachShadow({ mode: "open" }).innerHTML = "<div data-pagehand-private><slot></slot></div>";
      zone.attachShadow({ mode: "open" }).innerHTML = "<button>Delete</button>";
    </script>`);
  const setPrivate = (selectors: string[]) =>
    page.evaluate((selectors) => probe.setRegions({ private: selectors, confirm: [".danger"] }), selectors);
  expect(await everything(reader)).toContain("canary");
  await setPrivate(["a[b", ".pii"]);
  expect(await everything(reader)).not.toContain("canary");
  expect(await reader.lines()).toEqual(
    expect.arrayContaining(['"Balance ••• today"', '[e] button "Pay"', "row: Open | •••", '[e] button "Change"']),
  );
  const marks = (name: string) =>
    page.evaluate((name) => {
      const { element } = probe.actionableItems().find((item) => item.name === name);
      return [probe.mustConfirm(element), probe.isSafe(element)];
    }, name);
  expect([await marks("Delete"), await marks("Pay")]).toEqual([
    [true, true],
    [false, false],
  ]);
  await expect(setPrivate([":nonsense"])).rejects.toThrow('does not understand ":nonsense"');
});

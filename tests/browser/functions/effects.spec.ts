// A ready-made function says `ok` only for what happened.

import { htmlPage } from "../support/host";
import { test as base, expect } from "../support/visitor";

const test = base.extend({
  /** Opens a page with this body and the functions that act on it, and returns its conversation. */
  open: ({ visitor, host, embed }, use) =>
    use(async (body: string) => {
      const script = embed.replace("data-site", 'data-functions="scroll_to fill_field go_to" data-site');
      await visitor.goto(host.serve("/account", htmlPage(body + script)));
      const conversation = await visitor.converse();
      await expect.poll(() => conversation.functionNames()).toHaveLength(3);
      return conversation;
    }),
});

const outcome = async (call) => (await call).error?.message ?? "ok";

test("fill_field says ok only if the field then holds the value", async ({ open, page }) => {
  const conversation = await open(`
    <input id="locked" type="checkbox" onclick="event.preventDefault()">
    <input id="rating" type="range" min="1" max="10" value="3"><input id="tint" type="color" value="#ffffff">
    <input id="undone" value="1.5" oninput="setTimeout(() => { this.value = '1.5' })">
    <input id="digits" oninput="this.value = this.value.replace(/\\D/g, '')">
    <input id="phone" oninput="this.value = this.value.replace(/(...)(...)/, '($1) $2-')">
    <input id="price" onchange="this.value = Number(this.value).toFixed(2)">
    <input id="redrawn" oninput="this.outerHTML = '<input id=redrawn>'">
    <input id="when" type="datetime-local">
    <select id="plan" onchange="this.selectedIndex = 0"><option>Free<option>Pro</select>
    <select id="country"><option>Peru<option>Chile<option>Côte d’Ivoire<option>Chile</select>
    <details><summary>More</summary><input id="note"></details>`);
  for (const [field, value, answer, held] of [
    ["locked", "true", "did not keep", "on"],
    ["rating", "50", "from 1 to 10", "3"],
    ["rating", "2.5", "steps of 1", "3"],
    ["rating", "7", "ok", "7"],
    ["tint", "bluish", "such as #", "#ffffff"],
    ["tint", "#0000FF", "ok", "#0000ff"],
    ["undone", "1,5", "did not keep", "1.5"],
    ["digits", "1.5", "did not keep", "15"],
    ["phone", "5550100100", "ok", "(555) 010-0100"],
    ["price", "12", "ok", "12.00"],
    ["redrawn", "Ada", "did not keep", ""],
    ["when", "2027-01-31 09:00:00", "ok", "2027-01-31T09:00"],
    ["plan", "Pro", "did not keep", "Free"],
    ["country", "Chile", "ok", "Chile"],
    ["country", "Cote d'Ivoire", "ok", "Côte d’Ivoire"],
    ["note", "Two\nlines", "one line", ""],
    ["note", "Ring twice", "ok", "Ring twice"],
  ]) {
    expect.soft(await outcome(conversation.call("fill_field", { field, value })), field).toContain(answer);
    await expect(page.locator(`#${field}`)).toHaveValue(held);
  }
  await expect(page.locator("#note")).toBeVisible();
});

test("fill_field is ok when its change takes the visitor to another page", async ({ open, page, host, embed }) => {
  const next = host.serve("/de", htmlPage(embed));
  const conversation = await open(`<select id="language" onchange="location = '/de'"><option>en<option>de</select>`);
  expect(await outcome(conversation.call("fill_field", { field: "language", value: "de" }))).toBe("ok");
  await expect(page).toHaveURL(next);
});

test("a field is secret by what it is, before what it is called", async ({ open }) => {
  const conversation = await open(`
    <label>PIN code <input id="a" autocomplete="shipping postal-code"></label>
    <label>Where to send the password <input id="b" type="email"></label>
    <label>Passport expiry <input id="c" type="date"></label>
    <label>PIN code <input id="d" autocomplete="off"></label>
    <label>Card number <input id="e" type="tel" autocomplete="tel"></label>
    <label>Word <input id="f" style="-webkit-text-security: disc"></label>
    <label>Postal code <input id="g" type="password" autocomplete="postal-code"></label>`);
  const fill = (field) => outcome(conversation.call("fill_field", { field, value: "2027-01-31" }));
  for (const id of "abc") expect(await fill(id)).toBe("ok");
  for (const id of "defg") expect(await fill(id)).toContain("only the visitor may enter");
});

test("scroll_to opens what is folded, and fails for what is out of sight", async ({ open, page }) => {
  const conversation = await open(`<style>details, section { margin-top: 150vh }</style>
    <details><summary>Returns</summary><details><summary>Late</summary><p>Within 30 days</p></details></details>
    <details id="other"><summary>Warranty</summary>Two years<p hidden>Staff only</p></details>
    <section hidden="until-found">Gift cards</section>
    <div style="max-height: 0; overflow: hidden"><p>Clipped</p></div>`);
  const scroll = (text) => outcome(conversation.call("scroll_to", { text }));
  expect(await scroll("Warranty")).toBe("ok");
  await expect(page.locator("#other")).not.toHaveAttribute("open");
  for (const text of ["Within 30 days", "Gift cards", "Two years"]) {
    expect(await scroll(text)).toBe("ok");
    await expect(page.locator("body > *:not(pagehand-widget)").getByText(text)).toBeInViewport();
  }
  await expect(page.locator("#other")).toHaveAttribute("open");
  expect(await scroll("Staff only")).toContain("Nothing visible");
  expect(await scroll("Clipped")).toContain("Nothing visible");
});

test("text is found however it was typeset", async ({ open }) => {
  const texts = {
    "couldn't pay": "We couldn’t pay",
    '"Save"': "Press « Save »",
    "Mon-Fri": "Mon – Fri",
    "nom:": "Nom\u202f:",
    "Wait... then": "Wait… then",
    Versandkosten: "Versand\u00adkosten",
    STRASSE: "Straße",
    "ID カード": "ＩＤ\u3000ｶｰﾄﾞ",
    احمد: "أَحْمَد",
    ano: "Ano",
    año: "Año",
  };
  const conversation = await open(`<p>${Object.values(texts).join("<p>")}</p>`);
  for (const [text, typeset] of Object.entries(texts)) {
    const { result } = await conversation.call("scroll_to", { text });
    expect
      .soft(result)
      .toEqual({ highlighted: typeset.replace(/\s/g, " ").replace("\u00ad", "").replace("\u00ad", ""), matches: 1 });
  }
});

test("go_to fails if the page or the visitor stays", async ({ open, page }) => {
  const conversation = await open(`<script>
    navigation.onnavigate = ({ destination }) => !destination.url.endsWith("/barred");
    onbeforeunload = (event) => event.preventDefault();
  </script>`);
  const go = (path) => outcome(conversation.call("go_to", { path }));
  expect(await go("/barred")).toContain("stayed");
  expect(await go("#top")).toBe("ok");
  page.once("dialog", (dialog) => dialog.dismiss());
  expect(await go("/unsaved")).toContain("stayed");
  await expect(page).toHaveURL(/account#top$/);
});

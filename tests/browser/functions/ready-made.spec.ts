import { join } from "node:path";
import { bundle } from "../support/bundle";
import { htmlPage } from "../support/host";
import { test as base, expect } from "../support/visitor";

const test = base.extend({
  /** Opens a page that names `functions`, under a strict policy, and returns its conversation. */
  open: ({ visitor, host, server, site }, use) =>
    use(async (functions: string, body: string) => {
      const script = `<script nonce="n0nce" async src="${server.url}/widget.js" data-site="${site.key}" data-functions="${functions}"></script>`;
      const policy = "script-src 'nonce-n0nce'; style-src 'nonce-n0nce'; require-trusted-types-for 'script'";
      const url = host.serve("/account", htmlPage(body + script), { "content-security-policy": policy });
      await visitor.goto(`${url}?session=SECRET#SECRET`);
      return visitor.converse();
    }),
});

test("only the named functions are declared, and they report no value", async ({ open, visitor, page, host }) => {
  const conversation = await open(
    "get_page_info, get_client_diagnostics made_up",
    `<h2>Billing</h2><h2 hidden>SECRET</h2><p role="alert">The card was declined.</p>
    <label>Note <textarea>SECRET</textarea></label><label>Password <input type="password" value="SECRET"></label>
    <input type="hidden" name="csrf" value="SECRET"><button>Save <span data-pagehand-private>SECRET</span></button>
    <a href="/orders?token=SECRET">Orders</a><a href="https://example.com/">Elsewhere</a>
    <section data-pagehand-private><h2>SECRET</h2><input name="SECRET"></section>`,
  );
  expect(await conversation.functionNames()).toEqual(["get_page_info", "get_client_diagnostics"]);
  expect(visitor.warnings).toEqual([expect.stringContaining('no ready-made function "made_up"')]);
  expect((await conversation.call("get_page_info")).result).toEqual({
    title: "Test shop",
    url: `${host.url}/account`,
    language: "en",
    headings: ["Test shop", "Billing"],
    alerts: ["The card was declined."],
    buttons: ["Save"],
    fields: [
      { label: "Note", type: "textarea", fillable: true },
      { label: "Password", type: "password", fillable: false },
    ],
    links: [{ text: "Orders", path: "/orders" }],
  });

  await page.route("**/api/cart*", (route) => route.fulfill({ status: 503, body: "Down" }));
  await page.evaluate(async () => {
    localStorage.cart = sessionStorage.step = "SECRET";
    await (await fetch("/api/cart?token=SECRET")).text();
    const script = Object.assign(document.createElement("script"), { nonce: "n0nce" });
    trustedTypes.createPolicy("default", { createScript: (code) => code });
    script.text = 'Promise.reject(new Error("No cart")); throw new Error("Cannot read /api/cart?token=SECRET")';
    document.head.append(script);
  });
  const diagnostics = async () => (await conversation.call("get_client_diagnostics")).result;
  await expect.poll(diagnostics).toMatchObject({
    browser: expect.stringContaining("Chrome"),
    viewport: page.viewportSize(),
    errors: [{ message: "Unhandled rejection: No cart" }, { message: "Uncaught Error: Cannot read /api/cart" }],
    failed_requests: [{ url: `${host.url}/api/cart`, status: 503 }],
    local_storage_keys: expect.arrayContaining(["cart"]),
    session_storage_keys: expect.arrayContaining(["step"]),
  });
  expect(JSON.stringify(await diagnostics())).not.toContain("SECRET");
  expect(visitor.errors.splice(0)).toHaveLength(2);

  await page.evaluate(() => {
    for (let n = 0; n < 2000; n++) {
      document.body.append(Object.assign(document.createElement("a"), { href: `/p/${n}`, textContent: `Größe ${n}` }));
    }
  });
  expect((await conversation.call("get_page_info")).result).toMatchObject({ truncated: true, buttons: ["Save"] });
});

test("fill_field reaches React's state, and refuses what only the visitor may enter", async ({ open, page, host }) => {
  host.serve("/form.js", await bundle(join(import.meta.dirname, "form.tsx")), { "content-type": "text/javascript" });
  const conversation = await open(
    "fill_field",
    `<div id="plain"><input id="a" type="password"><input id="b" autocomplete="billing cc-number">
    <input id="c" name="cardNumber"><label>CVC <input id="d"></label><input id="e" name="new_password">
    <input id="f" autocomplete="one-time-code"><input id="g" readonly><input id="h" type="hidden">
    <input id="i" data-pagehand-private><fieldset disabled><input id="j"></fieldset></div>
    <input name="quantity" type="number" value="2"><input placeholder="Street"><input placeholder="Street">
    <script nonce="n0nce" src="/form.js"></script>`,
  );
  const fill = (field, value, occurrence?) => conversation.call("fill_field", { field, value, occurrence });
  expect((await fill("e-mail", "ada")).result).toEqual({ filled: "E-mail", problem: expect.stringContaining("@") });
  const values = { "E-mail": "ada@example.com", Note: "Ring\ntwice", Country: "japan", gift: "true", fast: "true" };
  for (const [field, value] of Object.entries(values)) expect((await fill(field, value)).status).toBe("ok");
  await expect(page.locator("output")).toHaveText(
    JSON.stringify({ email: "ada@example.com", note: "Ring\ntwice", country: "jp", gift: true, speed: "fast" }),
  );

  for (const id of "abcdef") expect((await fill(id, "4242")).error.message).toContain("only the visitor may enter");
  for (const id of "gj") expect((await fill(id, "4242")).error.message).toContain("disabled or read-only");
  await page.evaluate(() => {
    for (const id of "hi") document.getElementById(id).name = `unseen_${id}`;
  });
  expect((await fill("unseen", "4242")).error.message).toContain("Nothing visible");
  expect(await page.locator("#plain input").evaluateAll((all) => all.map(({ value }) => value).join(""))).toBe("");

  expect((await fill("Country", "Peru")).error.message).toContain("Germany, Japan");
  expect((await fill("quantity", "many")).error.message).toContain("type number");
  await expect(page.locator("[name=quantity]")).toHaveValue("2");
  expect((await fill("Street", "High St")).error.message).toContain("matches 2 fields");
  await fill("Street", "High St", 2);
  await expect(page.getByPlaceholder("Street").last()).toHaveValue("High St");
});

test("scroll_to points at text, and go_to stays on the site", async ({ open, page, host, embed, visitor }) => {
  const conversation = await open(
    "scroll_to go_to",
    `<style nonce="n0nce">section { margin-top: 300vh }</style>
    <section><p>You can cancel at any time.</p></section><section><div><button>Cancel</button></div></section>
    <section id="faq"><p>Cancel before the <b>first</b> of the month.</p></section>`,
  );
  const scroll = (text: string) => conversation.call("scroll_to", { text });
  expect((await scroll("cancel")).result).toEqual({ highlighted: "Cancel", matches: 1 });
  const button = page.getByRole("button", { name: "Cancel", exact: true });
  await expect(button).toBeInViewport();
  const ring = page.locator("pagehand-widget .ring");
  await expect(ring).toHaveCSS("outline-width", "3px");
  await expect.poll(() => ring.boundingBox()).toEqual(await button.boundingBox());
  expect((await scroll("the first of")).result.matches).toBe(1);
  await expect(page.locator("#faq")).toBeInViewport();
  expect((await scroll("#faq")).status).toBe("ok");
  expect((await scroll("button")).error.message).toContain("Nothing visible");

  const other = new URL(host.url.replace("127.0.0.1", "localhost"));
  for (const path of [other.href, `//${other.host}`, `/\\${other.host}`, "javascript:1", `blob:${host.url}/a`]) {
    expect((await conversation.call("go_to", { path })).error.message).toContain("Only pages of");
  }
  const billing = host.serve("/billing", htmlPage(embed));
  expect((await conversation.call("go_to", { path: "/billing" })).result).toEqual({ opened: "/billing" });
  await expect(page).toHaveURL(billing);
  await expect(visitor.panel).toBeVisible();
});

test("fields for secrets are known in each of the widget's languages, and their neighbours are not", async ({
  open,
}) => {
  const secret = {
    en: ["Name on card", "One-time code"],
    de: ["Kartennummer", "Prüfziffer", "Pruefnummer", "Neues Kennwort", "TAN"],
    es: ["Número de tarjeta", "Núm. tarjeta", "CONTRASEÑA", "Codigo de seguridad"],
    fr: ["Numéro de carte", "Mot de passe", "Cryptogramme visuel", "Date d’expiration"],
    pt: ["Número do cartão", "Senha", "Palavra-passe", "Código de segurança"],
    ru: ["Номер карты", "Повторите пароль", "ПИН-код", "Код из СМС"],
    ja: ["カード番号", "ﾊﾟｽﾜｰﾄﾞ", "セキュリティコード", "ＰＩＮコード"],
    ar: ["رقم البطاقة", "كَلِمَة المُرور", "رمز الأمان"],
  };
  const harmless = [
    ...["Shipping", "Passenger", "Kundennummer", "Standort", "Código postal", "Palabra clave", "Code postal"],
    ...["Desenhador", "Спинка", "Номер заказа", "カート番号", "郵便番号", "رقم الطلب"],
  ];
  const labels = [...Object.values(secret).flat(), ...harmless];
  const conversation = await open(
    "get_page_info fill_field",
    labels.map((label) => `<label>${label} <input></label>`).join(""),
  );
  const { fields } = (await conversation.call("get_page_info")).result;
  expect(fields).toEqual(labels.map((label) => ({ label, type: "text", fillable: harmless.includes(label) })));
  const { error } = await conversation.call("fill_field", { field: "Kartennummer", value: "4242" });
  expect(error.message).toContain("only the visitor may enter");
});

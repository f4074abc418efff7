// The visitor's say on their page. The server's rules are in `tests/integration/grants.rs`.

import { join } from "node:path";
import { expectAccessible } from "../support/accessibility";
import { allow, barOf, decline, granted, promptOf, stop } from "../support/grant";
import { htmlPage, strictPolicy } from "../support/host";
import { test as base, expect, signUserToken } from "../support/visitor";

const FUNCTIONS = "read_page click press_key fill_field scroll_to go_to get_page_info";
const ACCOUNT = `<main><h1>Account</h1><button id="delete">Delete account</button>
  <form><label>Town <input></label><button>Save</button></form></main>`;
const COUNT_PRESSES = `window.presses = [];
  addEventListener("click", ({ target }) => target.id && presses.push(target.id));`;

const test = base.extend<{ serve: (body?: string, options?: object) => string }>({
  /** A page with the ready-made functions, under the strictest policy. Its `presses` are the ids of what was clicked. */
  serve: ({ host, server, site }, use) => {
    let pages = 0;
    host.serve("/presses.js", COUNT_PRESSES, { "content-type": "text/javascript" });
    return use((body = ACCOUNT, { url = server.url, language = "en", isStrict = true } = {}) => {
      const scripts = `<script src="/presses.js"></script>
        <script async src="${url}/widget.js" data-site="${site.key}" data-functions="${FUNCTIONS}"></script>`;
      const html = htmlPage(scripts)
        .replace(/<main>.*<\/main>/, () => body)
        .replace('lang="en"', `lang="${language}"`);
      return host.serve(`/page-${++pages}`, html, isStrict ? strictPolicy(url) : {});
    });
  },
});

const ending = ({ status, error }) => (error ? `${status}/${error.code}` : status);
const presses = (page) => page.evaluate(() => window.presses);
const reasons = async (conversation) => (await conversation.entries()).flatMap(({ event }) => event?.reason ?? []);

test("one Allow serves several calls and the tab's next pages, but no other tab", async ({
  visitor,
  page,
  context,
  serve,
  newTab,
}) => {
  const loaded: string[] = [];
  page.on("request", (request) => loaded.push(new URL(request.url()).pathname));
  const [first, second] = [serve(), serve()];
  await visitor.goto(first);
  const conversation = await visitor.converse();
  expect(loaded).not.toContain("/page-help.js");

  const reads = Promise.all([conversation.call("read_page"), conversation.call("read_page")]);
  await expect(promptOf(page)).toContainText("Demo Admin asks to see and use this page");
  await expect.poll(async () => (await conversation.calls()).map(({ confirm }) => confirm)).toEqual([true, true]);
  await expect(promptOf(page).getByRole("button", { name: "Allow" })).toBeEnabled();
  await expectAccessible(page);
  await allow(page);
  expect((await reads).map(ending)).toEqual(["ok", "ok"]);
  await expect(barOf(page)).toContainText("Demo Admin is helping on this page");
  await expect(visitor.panel.getByRole("log")).toContainText("You let Demo Admin see and use this page");
  await expect(visitor.cards).not.toContainText(["Delete account"]);
  await expectAccessible(page);

  await visitor.goto(second);
  await expect(barOf(page)).toBeVisible();
  expect(await conversation.call("read_page")).toMatchObject({ status: "ok", confirm: false });
  const activePage = async () => (await conversation.get("/pages")).items.find(({ active }) => active).id;
  expect((await conversation.get()).grants).toMatchObject([{ page: await activePage() }]);

  // This one gets a copy of the tab's storage.
  const [popup] = await Promise.all([context.waitForEvent("page"), page.evaluate((url) => void open(url), first)]);
  await (await newTab(popup)).connected();
  const pages = (await conversation.get("/pages")).items;
  const there = { page: pages.find(({ url }) => url === first).id };
  expect(await granted(popup, () => conversation.call("read_page", {}, there))).toMatchObject({ confirm: true });
  await expect(barOf(page)).toBeHidden();
  await expect(barOf(popup)).toBeVisible();

  await conversation.post("/resolve");
  await expect(barOf(popup)).toBeHidden();
  await expect(visitor.panel.getByRole("log")).toContainText("no longer use this page: the conversation was resolved");
  expect(Object.keys(await visitor.stored()).filter((key) => key.endsWith("grants"))).toEqual([]);
});

test("Stop holds at once, offline and across a reload, and reaches the server later", async ({
  visitor,
  page,
  serve,
  network,
  server,
}) => {
  await visitor.goto(serve(ACCOUNT, { url: network.url }));
  const conversation = await visitor.converse();
  await granted(page, () => conversation.call("read_page"));

  // Its scripts and words still load, but it has no socket.
  let isOffline = true;
  await page.routeWebSocket("**/socket", (socket) => (isOffline ? socket.close() : socket.connectToServer()));
  network.cut();
  await stop(page);
  await expect(barOf(page)).toBeHidden();
  network.cut();
  await page.route(`${network.url}/**`, async (route) =>
    route.fulfill({ response: await route.fetch({ url: route.request().url().replace(network.url, server.url) }) }),
  );
  await Promise.all([page.waitForResponse("**/page-help.js*"), visitor.reload()]);
  await expect(visitor.status).toHaveText("Reconnecting…");
  await expect(barOf(page)).toBeHidden();
  expect((await conversation.get()).grants).toHaveLength(1);

  isOffline = false;
  network.restore();
  await expect.poll(() => reasons(conversation)).toEqual(["stopped"]);
  expect(ending(await conversation.call("read_page"))).toBe("refused/declined");
  await expect(promptOf(page)).toBeHidden();
  await expect(visitor.panel.getByRole("log")).toContainText("you pressed Stop");
  await page.unrouteAll({ behavior: "wait" });
});

test("Stop ends a call that is running, and answers a question that is open", async ({ visitor, page, serve }) => {
  await visitor.goto(serve());
  const conversation = await visitor.converse();
  await granted(page, () => conversation.call("read_page"));

  const click = conversation.call("click", { text: "Delete account" });
  await promptOf(page).waitFor();
  await page.route("**/regions", () => {});
  const running = conversation.call("get_page_info");
  await page.waitForRequest("**/regions");
  await stop(page);
  expect((await click).error).toEqual({ code: "declined", message: expect.stringMatching(/stop/i) });
  expect((await running).error.message).toContain("pressed Stop before it was done");
  await expect(promptOf(page)).toBeHidden();
  expect(await presses(page)).toEqual([]);
});

test("after Stop, a member fills no field unasked until the visitor allows them again", async ({
  visitor,
  page,
  serve,
  server,
  admin: { email, password },
  request,
}) => {
  await visitor.goto(serve());
  const conversation = await visitor.converse();
  const asMember = async (path: string, data: object) =>
    (await request.post(`${server.url}/api/v1${path}`, { data, headers: { "X-Pagehand-Console": "1" } })).json();
  await asMember("/session", { email, password });
  const call = (name: string, args = {}) =>
    asMember(`/conversations/${conversation.id}/calls`, { name, arguments: args });
  const fill = (value: string) => call("fill_field", { field: "Town", value });
  await granted(page, () => call("read_page"));
  await stop(page);
  await expect.poll(() => reasons(conversation)).toEqual(["stopped"]);

  const unwanted = fill("Bern");
  await decline(page);
  expect(ending(await unwanted)).toBe("refused/declined");
  await expect(page.getByLabel("Town")).toHaveValue("");

  await granted(page, () => call("read_page"));
  expect(await fill("Graz")).toMatchObject({ status: "ok", confirm: false });
});

test("the bar goes when the grant has ended while the page was away, or its user changes", async ({
  visitor,
  page,
  serve,
  network,
  site,
}) => {
  await page.clock.install();
  await visitor.goto(serve(ACCOUNT, { url: network.url }));
  await visitor.push("set", "user:token", [signUserToken(site.identity_secret, { sub: "ada" })]);
  const conversation = await visitor.converse();
  const begin = async () => {
    await conversation.post("/join");
    await granted(page, () => conversation.call("read_page"));
    await expect(barOf(page)).toBeVisible();
  };
  const comeBack = async () => {
    network.restore();
    await page.evaluate(() => dispatchEvent(new Event("online")));
    await visitor.connected();
  };

  await begin();
  network.cut();
  await conversation.post("/leave");
  await comeBack();
  await expect(barOf(page)).toBeHidden();

  await begin();
  network.cut();
  await page.clock.fastForward("15:00");
  await expect(barOf(page)).toBeHidden();
  await comeBack();

  await begin();
  await visitor.push("set", "user:token", [null]);
  await expect(barOf(page)).toBeHidden();
  await expect.poll(async () => (await reasons(conversation)).at(-1)).toBe("signed_out");
});

test("only the visitor's own, considered yes presses the very thing that was ringed", async ({
  visitor,
  page,
  serve,
}) => {
  await visitor.goto(serve());
  const conversation = await visitor.converse();
  await granted(page, () => conversation.call("read_page"));
  const click = () => conversation.call("click", { text: "Delete account" });
  const yes = promptOf(page).getByRole("button", { name: "Allow" });

  expect(await conversation.call("click", { text: "No such thing" })).toMatchObject({
    status: "error",
    confirm: false,
  });

  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 1000);
  let pending = click();
  await expect(promptOf(page)).toContainText("Click “Delete account”?");
  await yes.click({ force: true });
  // A press that began too early does not count when it ends either.
  await page.mouse.down();
  await page.clock.resume();
  await expect(yes).toBeEnabled();
  await page.mouse.up();
  await yes.evaluate((button: HTMLElement) => {
    button.click();
    button.dispatchEvent(new MouseEvent("click"));
  });
  await decline(page);
  expect(await pending).toMatchObject({ error: { code: "declined" }, confirm: true, consented_at: null });
  expect((await click()).error.message).toContain("not asked again until they write");

  await visitor.type("Oh, do go on");
  await expect.poll(() => conversation.messages()).toContain("Oh, do go on");
  pending = click();
  await promptOf(page).waitFor();
  await page.locator("#delete").evaluate((button) => button.replaceWith(button.cloneNode(true)));
  await allow(page);
  expect((await pending).error.message).toContain("not what the visitor allowed");

  pending = click();
  await promptOf(page).waitFor();
  await visitor.reload();
  expect(ending(await pending)).toBe("refused/page_closed");
  expect(await presses(page)).toEqual([]);
  expect(await granted(page, click)).toMatchObject({ status: "ok", consented_at: expect.any(String) });
  expect(await presses(page)).toEqual(["delete"]);
  await expect(visitor.cards.last().locator("summary")).toContainText('Clicked "Delete account"');
});

const FRAGILE_MENU = `<button id="opener">Actions</button>
  <div id="menu" role="menu" aria-label="Actions" popover><button role="menuitem" id="cancel">Cancel order</button></div>`;

/** In the page: opens a menu that closes at any sign of the visitor turning elsewhere. */
function openFragileMenu() {
  const [menu, item] = ["menu", "cancel"].map((id) => document.getElementById(id));
  document.querySelector("dialog")?.showModal();
  menu.showPopover();
  item.focus();
  const close = ({ target }) => menu.contains(target) || menu.hidePopover();
  for (const type of ["pointerdown", "keydown", "focusin"]) document.addEventListener(type, close, true);
  item.onblur = () => setTimeout(() => menu.hidePopover());
}

for (const [where, body] of [
  ["on the page", `<main><h1>Order</h1>${FRAGILE_MENU}</main>`],
  ["in a modal dialog", `<main><h1>Order</h1><dialog aria-label="Order">${FRAGILE_MENU}</dialog></main>`],
]) {
  test(`an open menu ${where} stays open while the visitor answers by pointer or keyboard`, async ({
    visitor,
    page,
    serve,
  }) => {
    await visitor.goto(serve(body));
    const conversation = await visitor.converse();
    await page.evaluate(openFragileMenu);
    await granted(page, () => conversation.call("read_page"));
    await expect(page.getByRole("menuitem")).toBeFocused();

    const click = conversation.call("click", { text: "Cancel order" });
    const yes = promptOf(page).getByRole("button", { name: "Allow" });
    await expect(yes).toBeEnabled();
    await expect(page.locator("pagehand-widget [aria-live=assertive]").first()).toContainText("Press Tab to answer");
    await expectAccessible(page);
    for (let tabs = 0; tabs < 4; tabs++) await page.keyboard.press("Tab");
    await expect(page.getByRole("menuitem")).toBeFocused();
    for (let tabs = 0; tabs < 3; tabs++) await page.keyboard.press("Tab");
    await expect(yes).toBeFocused();
    await page.keyboard.press("Enter");
    expect(ending(await click)).toBe("ok");
    expect(await presses(page)).toEqual(["cancel"]);
    await stop(page);
    await expect(page.locator("dialog:not([open])")).toHaveCount(0);
  });
}

test("on a phone, in Arabic, a question hides neither its element nor the bar", async ({
  visitor,
  page,
  serve,
  api,
  site,
}) => {
  await page.setViewportSize({ width: 360, height: 640 });
  const name = `<b>Pay</b> ${"now ".repeat(40)}`;
  const body = `<main><h1>Cart</h1><button style="position: fixed; top: 10px; left: 150px" id="pay"
    aria-label="${name}">Pay</button></main>`;
  await visitor.goto(serve(body, { language: "ar", isStrict: false }));
  await visitor.push("do", "message:send", ["مرحبا"]);
  await visitor.push("do", "chat:open");
  const conversation = await api.join(site.key, "مرحبا");
  const read = conversation.call("read_page");
  await promptOf(page).getByRole("button", { name: "السماح" }).click();
  const [, ref] = (await read).result.outline.match(/\[(e\d+)\] button/);

  await visitor.push("do", "chat:open");
  const bar = await barOf(page).boundingBox();
  await expect
    .poll(async () => (await visitor.panel.locator(".header").boundingBox()).y)
    .toBeGreaterThan(bar.y + bar.height);

  const click = conversation.call("click", { ref });
  await expect(promptOf(page).locator("strong")).toHaveText(/^هل تسمح بالنقر على «.<b>Pay<\/b> [now ]{60,75}….»؟$/);
  await expect(promptOf(page)).toHaveCSS("direction", "rtl");
  await expect(visitor.panel).toBeHidden();
  const parts = [page.locator("#pay"), promptOf(page), barOf(page)];
  const [pay, prompt, lowBar] = await Promise.all(parts.map((part) => part.boundingBox()));
  expect(prompt.y).toBeGreaterThan(pay.y + pay.height);
  expect(prompt.y + prompt.height).toBeLessThan(lowBar.y);
  expect(lowBar.y + lowBar.height).toBeLessThan(640);
  await barOf(page).getByRole("button", { name: "إيقاف" }).click();
  expect(ending(await click)).toBe("refused/declined");
});

test("nothing acts without its script or the site's regions, and it does once they come", async ({
  visitor,
  page,
  serve,
}) => {
  await visitor.goto(serve());
  const conversation = await visitor.converse();
  const fill = async () => (await conversation.call("fill_field", { field: "Town", value: "Leeds" })).error?.message;

  await page.route("**/page-help.js*", (route) => route.abort(), { times: 2 });
  expect(await fill()).toContain("could not load page-help.js");
  expect((await conversation.call("get_page_info")).error.message).toContain("could not load page-help.js");
  await page.route("**/regions", (route) => route.fulfill({ status: 503 }));
  expect(await fill()).toContain("could not fetch the site's private regions");
  await page.route("**/regions", (route) => route.fulfill({ json: { private: ["p:no-such-class"], confirm: [] } }));
  expect(await fill()).toContain("p:no-such-class");
  await expect(page.getByLabel("Town")).toHaveValue("");

  await page.unrouteAll();
  expect(await fill()).toBeUndefined();
  await expect(page.getByLabel("Town")).toHaveValue("Leeds");
});

for (const file of ["first-scripts/1.js", "widget-0.1.0.js"]) {
  test(`under the widget ${file}, the older functions work and nothing that must ask does`, async ({
    visitor,
    page,
    serve,
  }) => {
    await page.route("**/widget.js", (route) =>
      route.fulfill({ path: join(import.meta.dirname, "../../fixtures", file) }),
    );
    await visitor.goto(serve());
    const conversation = await visitor.converse();
    expect((await conversation.call("get_page_info")).result.headings).toEqual(["Account"]);
    expect((await conversation.call("fill_field", { field: "Town", value: "Leeds" })).result).toEqual({
      filled: "Town",
    });
    expect(ending(await conversation.call("scroll_to", { text: "Save" }))).toBe("ok");

    for (const [name, args] of [
      ["read_page"],
      ["click", { text: "Delete account" }],
      ["press_key", { key: "Enter" }],
    ]) {
      expect((await conversation.call(name, args)).error.message).toContain("has not allowed you to use this page");
    }
    await page.locator("form").evaluate((form) => form.toggleAttribute("data-pagehand-confirm"));
    const unconfirmed = await conversation.call("fill_field", { field: "Town", value: "York" });
    expect(unconfirmed.error.message).toContain("could not be asked");
    await expect(page.getByLabel("Town")).toHaveValue("Leeds");
    expect(await presses(page)).toEqual([]);
  });
}

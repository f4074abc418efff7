// What a real page sends in a live view. The relay's rules are in `tests/integration/views.rs`.

import type { Conversation } from "../support/api";
import { allow, barOf, decline, granted, promptOf, stop } from "../support/grant";
import { htmlPage, strictPolicy } from "../support/host";
import { test as base, expect } from "../support/visitor";
import { Watcher } from "./watcher";

const test = base.extend<{
  serve: (path: string, body: string, head?: string) => string;
  watch: (conversation: Conversation) => Promise<Watcher>;
}>({
  /** A page under a strict policy, whose widget reaches the server through `network`. */
  serve: ({ host, network, site }, use) =>
    use((path, body, head) => {
      const widget = `<script async src="${network.url}/widget.js" data-site="${site.key}"
        data-functions="share_page read_page click scroll_to"></script>`;
      const policy = strictPolicy(network.url, "style-src 'self'; img-src 'self'; frame-src *");
      return host.serve(path, htmlPage(body + widget, head), policy);
    }),
  watch: async ({ browser, server, admin }, use) => {
    const watchers: Watcher[] = [];
    await use(async ({ id }) => watchers[watchers.push(await Watcher.open(browser, server.url, admin.token, id)) - 1]);
    for (const watcher of watchers) await watcher.close();
  },
});

const CSS = { "content-type": "text/css" };
const SVG = { "content-type": "image/svg+xml" };

// Whatever must not leave has "secret" in it, or is one of the numbers that the test names.
const SECRETS = `
  <!-- secret comment --><script type="application/json">{"key": "secret-json"}</script>
  <template><p>secret template</p></template><noscript>secret noscript</noscript>
  <form action="/save?csrf=secret-action"><input type="hidden" name="csrf" value="secret-hidden">
    <input id="before"><input id="prefilled" value="secret-prefilled"><input id="password" type="password">
    <input id="born" type="date"><textarea>secret default</textarea><input id="gift" type="checkbox" value="secret-box">
    <select id="size"><option value="secret-option">Small<option>Large</select>
    <select autocomplete="cc-exp-year"><option>2087<option selected>2093</select></form>
  <input id="search"><p id="echo">No search yet</p><p id="late">Nor here</p>
  <div id="editor" contenteditable><b>secret draft</b></div>
  <a href="/reset/secret-path?token=secret-query#secret-fragment" data-user="secret-data" x-data="secret-alpine">Reset</a>
  <p>Open https://shop.example/a?token=secret-text to go on</p>
  <p id="tab" data-tone="warm secret-tone">Toned</p><img src="/secret-avatar.svg?signature=secret-image" alt="Avatar">
  <p hidden title="secret title">secret undrawn</p><p id="folded" hidden>Unfolded at last</p>
  <section id="vault" class="secret-class" data-pagehand-private><p>secret balance</p><button>secret key</button></section>
  <section class="iban">secret iban</section><section id="later">Public so far</section><p id="mover">Moving</p>
  <details><summary>Show key</summary>secret folded</details><p id="dots">secret dots</p>
  <p data-pagehand-private><button id="cards" aria-controls="menu" aria-expanded="true">Cards</button></p>
  <div id="menu">secret popup</div><input id="masked"><p id="preview">No preview</p>
  <div id="host">secret unslotted</div><iframe id="own" src="/frame"></iframe>
  <iframe src="/renewal" width="0" height="0"></iframe>`;

test("nothing typed, hidden or private leaves the browser, at first or as the page changes", async ({
  visitor,
  page,
  host,
  api,
  site,
  serve,
  watch,
}) => {
  await api.request("PUT", `/sites/${site.key}/regions`, { private: [".iban", ".shut p, .shut"], confirm: [] });
  host.serve("/frame", "<p>In the frame</p><input value='secret-framed'><p data-pagehand-private>secret framed</p>");
  host.serve("/renewal", "<p>secret renewal</p>");
  host.serve("/secret-avatar.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"/>', SVG);
  const css = `/* secret note */ [data-tone~=warm] { color: rgb(200, 0, 0); background: url(/dot.png?key=secret-css) }
    #dots { -webkit-text-security: disc; background: url(/dot.png;jsessionid=secret-java) }`;
  host.serve("/site.css", css, CSS);
  const head = `<meta name="csrf-token" content="secret-meta"><link rel="stylesheet" href="/site.css?key=secret-sheet">
    <link rel="canonical" href="/secret-canonical">`;
  await visitor.goto(`${serve("/account", SECRETS, head)}?session=secret-address#secret-hash`);
  await page.evaluate(() => {
    const add = (parent, tag, textContent) =>
      parent.appendChild(Object.assign(document.createElement(tag), { textContent }));
    const shadow = document.querySelector("#host").attachShadow({ mode: "open" });
    add(shadow, "p", "In the shadow");
    add(shadow, "p", "secret shadow").dataset.pagehandPrivate = "";
    add(shadow, "input", "").value = "secret-shadow-field";
    window.add = add;
    // As an input mask does.
    masked.addEventListener("beforeinput", (event) => {
      event.preventDefault();
      masked.value += event.data;
      preview.textContent = `Preview of ${masked.value} here`;
    });
    search.addEventListener("input", () => {
      const { value } = search;
      // As React does.
      search.setAttribute("value", value);
      echo.textContent = `Results for ${value} here`;
      setTimeout(() => late.replaceChildren(`Looking up ${value} now`), 60);
    });
  });
  await page.fill("#before", "secret-before");
  const conversation = await visitor.converse("My secret message");
  await granted(page, () => conversation.call("share_page"));
  await visitor.push("do", "chat:close");
  const { copy } = await watch(conversation);

  await expect(copy.locator("#before")).toHaveValue("•••");
  await expect(copy.locator("#tab")).toHaveCSS("color", "rgb(200, 0, 0)");
  await expect(copy.getByText("In the shadow")).toBeVisible();
  await expect(copy.frameLocator("#own").getByText("In the frame")).toBeVisible();
  await expect(copy.locator("img")).toHaveAttribute("src", /^data:image/);
  await expect(copy.locator("[data-pagehand-blank=private]")).toHaveCount(6);

  await page.locator("#search").pressSequentially("zqxjv", { delay: 50 });
  await page.locator("#masked").pressSequentially("qzw");
  await expect(copy.locator("#preview")).toHaveText("Preview of ••• here");
  await page.fill("#password", "secret-password");
  await page.evaluate(() => password.setAttribute("type", "text"));
  await page.fill("#born", "1961-04-12");
  await page.fill("textarea", "secret letter");
  await page.locator("#editor").pressSequentially("secret");
  await page.frameLocator("#own").locator("input").fill("secret-typed-in-frame");
  await page.check("#gift");
  await page.selectOption("#size", "Large");
  await page.click("#vault button");
  await expect(copy.locator("#late")).toHaveText("Looking up ••• now");
  await expect(copy.locator("#echo")).toHaveText("Results for ••• here");
  await expect(copy.locator("#born")).toHaveValue("•••");
  await expect(copy.locator("#editor")).toHaveText("•••");
  await expect(copy.locator("#gift")).toBeChecked();
  await expect(copy.locator("#size")).toHaveValue("Large");

  await page.evaluate(() => {
    add(vault, "p", "secret added");
    vault.firstChild.firstChild.data = "secret changed";
    vault.append(mover);
    mover.firstChild.data = "secret moved";
    add(document.body, "div", "secret editor").contentEditable = "true";
    document.styleSheets[0].insertRule("#folded { background: url(/dot.png?key=secret-rule) }");
    tab.style.background = "url(/dot.png?key=secret-style)";
    folded.hidden = false;
  });
  await expect(copy.locator("#folded")).toHaveText("Unfolded at last");
  await expect(copy.locator("#mover")).toHaveCount(0);
  await expect(copy.locator("body > div").last()).toHaveText("•••");
  await page.evaluate(() => {
    // Its popup has yet to fade out.
    cards.ariaExpanded = "false";
    later.className = "shut";
    add(later, "p", "secret from now on");
  });
  await expect(copy.locator("[data-pagehand-blank=private]")).toHaveCount(7);
  await expect(copy.getByText("Public so far")).toHaveCount(0);

  const wire = visitor
    .sent("part")
    .map(({ text }) => text)
    .join("")
    .replace(/base64,[\w+/=]+|"(timestamp|refs)":"?\w+|127\.0\.0\.1:\d+/g, "");
  expect(wire).toContain("Unfolded at last");
  expect(wire.match(/.{0,60}(secret|zq|of q|for z|up z|1961|2087|2093).{0,30}/gi)).toBeNull();
});

test("a typed value that the page repeats in parts does not leave, whenever it was typed", async ({
  visitor,
  page,
  serve,
  watch,
}) => {
  const fields = ["early", "groups", "digits"].map((id) => `<input id="${id}"><p id="${id}-echo"></p>`);
  await visitor.goto(
    serve(
      "/pay",
      `${fields.join("<p>And</p>")}<p id="card">Card ending <b data-pagehand-private>4242</b></p><input id="guess">`,
    ),
  );
  await page.evaluate(() => {
    const echo = (field, parts, gap) =>
      field.addEventListener("input", () => {
        const bold = (textContent) => Object.assign(document.createElement("b"), { textContent });
        field.nextElementSibling.replaceChildren(
          ...field.value
            .match(parts)
            .flatMap((part) => [gap, bold(part)])
            .slice(1),
        );
      });
    echo(early, /\S+/g, " ");
    echo(groups, /.{1,4}/g, " - ");
    echo(digits, /./g, "");
  });
  await page.fill("#early", "qzx vwk jjq");
  await page.fill("#guess", "Card ending 4");
  const conversation = await visitor.converse();
  await granted(page, () => conversation.call("share_page"));
  await visitor.push("do", "chat:close");
  const { copy } = await watch(conversation);
  await expect(copy.locator("#early-echo")).toHaveText("••• ••• •••");
  // A blank here would confirm a guess at the private text.
  await expect(copy.locator("#card")).toHaveText("Card ending");

  await page.locator("#groups").pressSequentially("4929173650284471", { delay: 40 });
  await page.locator("#digits").pressSequentially("55008372", { delay: 40 });
  await expect(copy.locator("#groups-echo")).toHaveText("••• - ••• - ••• - •••");
  await expect(copy.locator("#digits-echo")).toHaveText("•••".repeat(8));
  await page.evaluate(() => card.replaceChildren("Card ", "4929 - 1736 - 5028 - 4471", ", total ", "12.", "00 in all"));
  await expect(copy.locator("#card")).toHaveText("Card •••, total 12.00 in all");
  const wire = visitor.sent("part").map(({ text }) => text);
  expect(wire.join("").match(/"(textContent|value)":"(\d+|qzx|vwk|jjq)"/g)).toBeNull();
});

test("a view begins with Allow, follows the visitor through trouble, and ends with Stop", async ({
  visitor,
  page,
  host,
  network,
  serve,
  watch,
}) => {
  host.serve("/site.css", '@import "/more.css"; main { height: 3000px } h1 { color: rgb(0, 90, 0) }', CSS);
  host.serve("/more.css", "button { color: rgb(0, 0, 90) }", CSS);
  const body = `<button id="pay"><span>Pay</span></button><ul id="list"></ul><canvas width="120" height="40"></canvas>
    <video></video><iframe src="${host.url.replace("127.0.0.1", "localhost")}/other"></iframe>`;
  const head = '<link rel="stylesheet" href="/site.css">';
  const [first, second] = [
    serve("/first", body, head),
    serve("/second", '<h2>Second page</h2><iframe src="/frame"></iframe>', head),
  ];
  host.serve("/frame", "<p>In the frame</p>");
  const loaded: string[] = [];
  page.on("request", (request) => loaded.push(new URL(request.url()).pathname));
  await visitor.goto(first);
  await page.evaluate(() => {
    window.violations = [];
    addEventListener("securitypolicyviolation", ({ violatedDirective }) => violations.push(violatedDirective));
    pay.addEventListener("click", () => pay.firstChild.replaceChildren("Paid"));
  });

  // Neither a declined call nor a grant alone records anything.
  const conversation = await visitor.converse();
  const declined = conversation.call("share_page");
  await expect(promptOf(page)).toContainText("They will see this tab live");
  await decline(page);
  expect((await declined).error.code).toBe("declined");
  await visitor.type("Go on, then");
  await expect.poll(() => conversation.messages()).toContain("Go on, then");
  await Promise.all([conversation.call("read_page"), allow(page)]);
  const watcher = await watch(conversation);
  const { copy } = watcher;
  await expect.poll(() => watcher.heard).toEqual(["waiting"]);
  await conversation.call("read_page");
  await expect(barOf(page)).toContainText("Demo Admin is helping on this page");
  expect(loaded).not.toContain("/recorder.js");

  expect((await conversation.call("share_page")).result).toEqual({ url: first, title: "Test shop" });
  await expect(barOf(page)).toContainText("Demo Admin can see this page live");
  await expect(copy.locator("h1")).toHaveCSS("color", "rgb(0, 90, 0)");
  await expect(copy.locator("#pay")).toHaveCSS("color", "rgb(0, 0, 90)");
  await expect(copy.locator("[data-pagehand-blank=canvas]")).toHaveCSS("width", "120px");
  await expect(copy.locator("[data-pagehand-blank=video], [data-pagehand-blank=frame]")).toHaveCount(2);

  const ref = await watcher.refOf("#pay span");
  const click = await granted(page, () => conversation.call("click", { ref }));
  expect(click.result).toMatchObject({ clicked: "Pay", role: "button" });
  await expect(copy.locator("#pay")).toHaveText("Paid");
  // A button that is put to another use is not what the member saw.
  await page.evaluate(() => {
    window.renaming = setInterval(() => pay.firstChild.replaceChildren(`Paid ${Date.now()}`), 20);
  });
  await expect(copy.locator("#pay")).toHaveText(/Paid \d/);
  expect((await conversation.call("click", { ref })).error.message).toContain("has just changed");
  await page.evaluate(() => clearInterval(renaming));
  await page.setViewportSize({ width: 900, height: 500 });
  await page.mouse.move(31, 47);
  await page.evaluate(() => {
    scrollTo(0, 700);
    history.pushState(null, "", "/first/receipt");
  });
  await expect(watcher.page.locator("iframe")).toHaveAttribute("width", "900");
  await expect.poll(() => copy.locator("html").evaluate(({ scrollTop }) => scrollTop)).toBe(700);
  await expect.poll(() => watcher.news().url).toBe(`${first}/receipt`);
  expect(watcher.events().flatMap(({ data }) => data.positions ?? [])).toContainEqual(
    expect.objectContaining({ x: 31, y: 47 }),
  );

  // A busy page and a member who does not read: the chat goes on, and the copy skips to the end.
  watcher.socket.pause();
  await page.evaluate(async () => {
    for (let round = 0; round < 30; round++) {
      const row = () => Object.assign(document.createElement("li"), { textContent: `Round ${round} `.repeat(100) });
      list.replaceChildren(...Array.from({ length: 400 }, row));
      await new Promise(requestAnimationFrame);
    }
    list.replaceChildren("Calm again");
  });
  await visitor.type("Still here");
  await expect.poll(() => conversation.messages()).toContain("Still here");
  expect((await conversation.call("scroll_to", { text: "Paid" })).status).toBe("ok");
  watcher.socket.resume();
  await expect(copy.locator("#list")).toHaveText("Calm again");
  expect(new Set(watcher.batches.join().match(/Round \d+/g)).size).toBeLessThan(30);

  network.cut();
  await page.evaluate(() => list.replaceChildren("Changed while offline"));
  network.restore();
  await expect(copy.locator("#list")).toHaveText("Changed while offline", { timeout: 20_000 });
  expect(await page.evaluate(() => violations)).toEqual([]);

  await visitor.goto(second);
  await expect(copy.getByText("Second page")).toBeVisible();
  expect((await conversation.call("click", { ref })).error.message).toContain("is not a ref of this page");

  const isPatched = () => page.evaluate(() => "__rrweb_original__" in Element.prototype.attachShadow);
  expect(await isPatched()).toBe(true);
  await expect(page.evaluate(() => document.styleSheets[0].insertRule("no rule"))).rejects.toThrow("SyntaxError");
  await stop(page);
  await expect.poll(() => watcher.heard.at(-1)).toBe("ended");
  await expect.poll(isPatched).toBe(false);
  expect(visitor.sockets.findLast((socket) => socket.url().endsWith("/view")).isClosed()).toBe(true);
  // Nor does a frame that loads afterwards start it again.
  const isFramePatched = await page.evaluate(async () => {
    const frame = document.querySelector("iframe");
    frame.src = "/frame?again";
    await new Promise((loaded) => frame.addEventListener("load", loaded));
    return "__rrweb_original__" in frame.contentWindow.Element.prototype.attachShadow;
  });
  expect(isFramePatched).toBe(false);
});

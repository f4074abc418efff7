// The widget comes in two scripts. What happens before the second is needed, while it loads, and if it cannot.

import { htmlPage, strictPolicy } from "../support/host";
import { expect, signUserToken, test } from "../support/visitor";

const CHAT_SCRIPT = /\/chat\.js/;

/** Holds chat.js back. Returns what lets it through, from then on. */
async function holdChatScript(page) {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(CHAT_SCRIPT, (route) => released.then(() => route.continue()));
  return release;
}

function scriptsOf(page) {
  const scripts = [];
  page.on("request", (request) => scripts.push(...(request.url().match(/\w+\.js/) ?? [])));
  return scripts;
}

const note = (page) => page.locator("pagehand-widget .root > p");
const takenOver = (page) => page.locator("pagehand-widget .panel").waitFor({ state: "attached" });
const pushAndLeave = (page, commands, next) =>
  Promise.all([
    page.waitForURL(next, { waitUntil: "commit" }),
    page.evaluate(
      ([commands, next]) => {
        pagehand.push(...commands);
        location.assign(next);
      },
      [commands, next],
    ),
  ]);

test("only a sign of intent fetches the chat, which still stores nothing and opens no socket", async ({
  visitor,
  page,
}) => {
  const scripts = scriptsOf(page);
  for (const intend of [() => visitor.launcher.hover(), () => visitor.launcher.focus()]) {
    await page.mouse.move(0, 0);
    await visitor.goto();
    await visitor.declareCounters();
    await visitor.push("set", "user:data", [{ plan: "free" }]);
    await visitor.push("do", "event:send", ["seen"]);
    await visitor.push("do", "chat:close");
    await visitor.push("set", "locale", ["de"]);
    await expect(page.locator("pagehand-widget [lang=de]")).toBeAttached();
    await visitor.push("set", "locale", [null]);
    const box = await visitor.launcher.boundingBox();
    expect(scripts.splice(0)).toEqual(["widget.js"]);

    await intend();
    await takenOver(page);
    await page.mouse.move(0, 0);
    await expect.poll(() => visitor.launcher.boundingBox()).toEqual(box);
    expect(scripts.splice(0)).toEqual(["chat.js"]);
    expect(await visitor.stored()).toEqual({});
    expect(visitor.sockets).toEqual([]);
  }
});

test("a press shows at once, and what is typed during the load reaches the input", async ({ visitor, page }) => {
  const release = await holdChatScript(page);
  await visitor.goto();
  await visitor.launcher.click();
  await expect(visitor.launcher).toHaveAttribute("aria-expanded", "true");
  await expect(note(page)).toHaveText("Connecting…");
  await page.keyboard.type("Hi there\nI have a quext");
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Backspace");
  release();

  await expect(visitor.input).toBeFocused();
  await page.keyboard.type("stion");
  await expect(visitor.input).toHaveValue("I have a question");
  await expect(visitor.bubbles).toHaveText(["Hi there"]);
  await expect(note(page)).toHaveCount(0);
});

test("a second press counts, during the load or across its end, and the launcher keeps the focus", async ({
  visitor,
  page,
}) => {
  const release = await holdChatScript(page);
  await visitor.goto();
  await visitor.launcher.click();
  await visitor.launcher.click();
  await expect(visitor.launcher).toHaveAttribute("aria-expanded", "false");
  await page.mouse.down();
  release();
  await takenOver(page);
  await expect(visitor.panel).toBeHidden();
  await expect(visitor.launcher).toBeFocused();

  await page.mouse.up();
  await expect(visitor.input).toBeFocused();
});

test("a chat that arrives late leaves the focus where the visitor has put it since", async ({
  visitor,
  page,
  host,
  embed,
}) => {
  const release = await holdChatScript(page);
  await visitor.goto(host.serve("/form", htmlPage(`<input aria-label="Search">${embed}`)));
  await visitor.launcher.click();
  await page.getByLabel("Search").click();
  release();

  await expect(visitor.panel).toBeVisible();
  await expect(page.getByLabel("Search")).toBeFocused();
});

for (const when of ["before", "after"]) {
  test(`commands and events keep their order ${when} the chat has loaded`, async ({ visitor, page, api, site }) => {
    const release = await holdChatScript(page);
    await visitor.goto();
    if (when === "after") {
      release();
      await visitor.launcher.hover();
      await takenOver(page);
    }
    const tokens = ["a", "b"].map((sub) => signUserToken(site.identity_secret, { sub }));
    const heard = await page.evaluate(async ([a, b]) => {
      window.heard = [];
      const on = (name) => ["on", name, (payload) => heard.push(payload?.text ?? name)];
      pagehand.push(["do", "chat:open"], ...["chat:opened", "chat:closed", "message"].map(on));
      pagehand.push(["do", "message:send", ["Forgotten"]], ["do", "session:reset"]);
      pagehand.push(["set", "user:token", [a]], ["set", "user:data", [{ of: "a" }]], ["set", "user:token", [b]]);
      pagehand.push(["do", "event:send", ["first"]], ["do", "message:send", ["Second"]]);
      pagehand.push(["do", "chat:open"], ["do", "chat:open"], ["do", "message:send", ["Third"]]);
      await null;
      return [...heard];
    }, tokens);
    expect(heard).toEqual(["chat:closed", "chat:opened"]);
    release();

    const conversation = await api.join(site.key, "Third");
    const entries = (await conversation.entries()).slice(0, 3);
    expect(entries.map(({ text, event }) => text ?? event.name)).toEqual(["first", "Second", "Third"]);
    const { user, unverified } = (await conversation.get()).visitor;
    expect([user.id, unverified?.of]).toEqual(["b", undefined]);
    await expect.poll(() => page.evaluate(() => heard)).toEqual(["chat:closed", "chat:opened", "Second", "Third"]);
  });
}

test("a chat that was left open says so once, before ready", async ({ visitor, page }) => {
  await visitor.goto();
  await visitor.converse();
  await page.addInitScript(() => {
    window.heard = [];
    window.$connect = ["ready", "chat:opened", "chat:closed"].map((name) => ["on", name, () => heard.push(name)]);
  });
  await visitor.reload();
  await visitor.connected();
  expect(await page.evaluate(() => heard)).toEqual(["chat:opened", "ready"]);
});

test("when the chat cannot be fetched the visitor is told, and it opens once it can", async ({
  visitor,
  page,
  network,
  proxied,
}) => {
  await visitor.goto(proxied);
  await visitor.push("set", "launcher", ["hidden"]);
  network.cut();
  await visitor.push("do", "chat:open");
  await visitor.push("do", "message:send", ["Hello"]);
  await expect(note(page)).toHaveText("The chat is unavailable. Connecting…");
  await expect(visitor.launcher).toBeVisible();
  expect(visitor.warnings).toContainEqual(expect.stringContaining("chat.js"));
  network.restore();

  await visitor.connected();
  await expect(visitor.bubbles).toHaveText(["Hello"]);
  await expect(visitor.launcher).toBeHidden();
});

test("a fetch that hangs is tried again, and its late arrival changes nothing", async ({ visitor, page }) => {
  const held = [];
  await page.clock.install();
  await page.route(CHAT_SCRIPT, (route) => held.push(route));
  await visitor.goto();
  await visitor.launcher.click();
  await page.clock.fastForward(10_000);
  await expect(note(page)).toContainText("unavailable");
  await expect.poll(() => held).toHaveLength(2);

  await held[1].continue();
  await visitor.connected();
  await held[0].continue();
  await page.evaluate((url) => import(url).then(() => {}), held[0].request().url());
  await visitor.converse();
  expect(visitor.sockets).toHaveLength(1);
});

test("messages from pages that were left before the chat loaded are sent in order, as their own user's", async ({
  visitor,
  page,
  host,
  embed,
  api,
  site,
}) => {
  const [a, b] = ["a", "b"].map((sub) => ["set", "user:token", [signUserToken(site.identity_secret, { sub })]]);
  const send = (text) => ["do", "message:send", [text]];
  const pageOfB = (path) => host.serve(path, htmlPage(`${embed}<script>$connect.push(${JSON.stringify(b)})</script>`));
  const release = await holdChatScript(page);
  await visitor.goto();
  await pushAndLeave(page, [a, send("Of a"), b, ["set", "user:data", [{ pin: "hush" }]], send("One")], pageOfB("/2"));
  await page.waitForFunction(() => window.pagehand);
  expect(JSON.stringify(await visitor.stored())).not.toMatch(/eyJ|hush/);
  await pushAndLeave(page, [send("Two"), ["do", "chat:open"]], pageOfB("/3"));
  release();

  await expect(visitor.bubbles).toHaveText(["One", "Two"]);
  await expect(visitor.panel).toBeVisible();
  const conversation = await api.join(site.key, "Two");
  expect(await conversation.messages()).toEqual(["One", "Two"]);
  expect(Object.keys(await visitor.stored()).join()).not.toContain("early");
});

test("a message outlasts a tab that is closed before the chat has loaded, unless a reset follows", async ({
  visitor,
  newTab,
}) => {
  async function sendAndClose(text: string) {
    const tab = await newTab();
    await tab.page.route(CHAT_SCRIPT, (route) => route.abort());
    await tab.goto();
    await tab.push("do", "message:send", [text]);
    await tab.push("do", "chat:open");
    await tab.page.close();
  }
  await sendAndClose("Hello");
  await visitor.goto();
  await visitor.connected();
  await expect(visitor.panel).toBeHidden();
  await visitor.launcher.click();
  await expect(visitor.bubbles).toHaveText(["Hello"]);

  await sendAndClose("Private");
  await expect.poll(async () => JSON.stringify(await visitor.stored())).toContain("Private");
  await visitor.push("do", "session:reset");
  await expect.poll(() => visitor.stored()).toEqual({});
});

test("a reset before the chat has loaded revokes the token, though the page goes at once", async ({
  visitor,
  page,
  host,
  embed,
  site,
}) => {
  await visitor.goto();
  await visitor.converse("Private");
  await visitor.input.fill("Half a thou");
  const key = `pagehand:${site.key}`;
  const token = (await visitor.stored())[key];
  const release = await holdChatScript(page);
  await page.reload();
  await page.waitForFunction(() => window.pagehand);
  const farewell = page.context().waitForEvent("request", (request) => request.url().endsWith("/farewell"));
  await pushAndLeave(page, [["do", "session:reset"]], host.serve("/signed-out", htmlPage(embed)));
  await visitor.ready();
  expect(await visitor.stored()).toEqual({});
  await farewell;

  release();
  await expect(async () => {
    await page.evaluate(([key, token]) => localStorage.setItem(key, token), [key, token]);
    await visitor.reload();
    await visitor.push("do", "chat:open");
    await visitor.connected();
    expect((await visitor.stored())[key]).not.toBe(token);
  }).toPass();
  await expect(visitor.bubbles).toHaveText([]);
});

test("a reset in another tab reaches a tab that has only the first script", async ({ visitor, page, newTab, site }) => {
  const release = await holdChatScript(page);
  await visitor.goto();
  await visitor.push("set", "user:token", [signUserToken(site.identity_secret, { sub: "a" })]);
  await visitor.push("do", "message:send", ["Of a"]);
  await visitor.push("do", "chat:open");
  const other = await newTab();
  await other.goto();
  await other.push("do", "session:reset");
  await expect(visitor.launcher).toHaveAttribute("aria-expanded", "false");
  expect(await visitor.stored()).toEqual({});

  release();
  const conversation = await visitor.converse("Of nobody");
  expect((await conversation.get()).visitor.user).toBeNull();
  expect(await conversation.messages()).toEqual(["Of nobody"]);
});

test("an old reset does not undo the chat that another tab begins, which this tab joins", async ({
  visitor,
  newTab,
}) => {
  await visitor.goto();
  await visitor.push("do", "session:reset");
  const other = await newTab();
  await other.goto();
  const conversation = await other.converse("Hello");
  await other.push("do", "chat:close");
  await conversation.say("Hi");

  await expect(visitor.launcher).toHaveAccessibleName("Open chat, 1 unread message");
});

test("a nonce alone lets the chat load, also on a second try, with Trusted Types", async ({
  visitor,
  page,
  host,
  server,
  site,
}) => {
  const html = htmlPage(`<script nonce="n0nce" async src="${server.url}/widget.js" data-site="${site.key}"></script>`);
  const [[name, policy]] = Object.entries(strictPolicy(server.url));
  await page.route(CHAT_SCRIPT, (route) => route.abort(), { times: 1 });
  await visitor.goto(
    host.serve("/nonce", html, { [name]: policy.replace(/script-src[^;]*/, "script-src 'nonce-n0nce'") }),
  );
  await expect(visitor.launcher).toHaveCSS("position", "fixed");
  await visitor.launcher.click();
  await visitor.connected();
});

test("a modal dialog, which makes the launcher inert, fetches the chat", async ({ visitor, page, host, embed }) => {
  const scripts = scriptsOf(page);
  await visitor.goto(host.serve("/dialog", htmlPage(`<dialog><button>OK</button></dialog>${embed}`)));
  expect(scripts).toEqual(["widget.js"]);
  await page.evaluate(() => document.querySelector("dialog").showModal());
  await takenOver(page);
  expect(visitor.sockets).toEqual([]);
});

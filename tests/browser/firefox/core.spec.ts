// The widget's promises in the system's Firefox, which Playwright drives over WebDriver BiDi.

import { htmlPage } from "../support/host";
import { findProgram } from "../support/programs";
import { expect, signUserToken, test } from "../support/visitor";

test.use({
  browserName: "firefox",
  channel: "moz-firefox",
  launchOptions: { executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]) },
});

test("a page declares, the visitor chats, and calls run, fail and ask first", async ({
  visitor,
  page,
  host,
  embed,
}) => {
  const declare = `
    const parameters = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
    flowWidget.defineFunction({ name: "Echo", description: "d", parameters }, ({ text }) => text + "\\ud800");
    $connect.push(["register", "function", [
      { name: "cycle", description: "d", handler: () => { const a = {}; a.a = a; return a } },
      { name: "refund", description: "d", confirm: "Refund it?", handler: () => "refunded" },
      { name: "has space", description: "d", handler() {} },
    ]]);</script>`;
  await visitor.goto(host.serve("/declares", htmlPage(embed.replace("</script>", declare))));
  expect(await page.evaluate(() => navigator.userAgent)).toContain("Firefox/");
  expect(await visitor.stored()).toEqual({});
  await expect(visitor.launcher).toHaveCSS("position", "fixed");
  const conversation = await visitor.converse("Hello 😀");
  await conversation.say("<b>Hi</b>");
  await expect(visitor.bubbles).toHaveText(["Hello 😀", "<b>Hi</b>"]);

  expect(await conversation.functionNames()).toEqual(["Echo", "cycle", "refund"]);
  expect((await conversation.call("Echo", { text: "a" })).result).toBe("a\ufffd");
  expect((await conversation.call("Echo", { text: 1 })).error.code).toBe("invalid_arguments");
  expect((await conversation.call("cycle")).error.code).toBe("result_not_serializable");
  const refund = conversation.call("refund");
  await page.getByRole("button", { name: "Allow" }).click();
  expect((await refund).result).toBe("refunded");
  await expect(visitor.cards).toHaveText([/Done/, /Failed/, /Done/]);

  const screenshot = { name: "shot.png", mimeType: "image/png", buffer: await page.screenshot() };
  await visitor.panel.locator("[type=file]").setInputFiles(screenshot);
  await visitor.type("Look");
  await expect(page.getByRole("log").locator("canvas")).toBeVisible();
});

test("a handler runs once through a repeated frame, a lost socket, a reload and a crash", async ({
  visitor,
  page,
  server,
  network,
  proxied,
}) => {
  await page.addInitScript(() => {
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(url);
        const repeat = ({ data, isTrusted }) => {
          if (isTrusted && JSON.parse(data).type === "call") this.dispatchEvent(new MessageEvent("message", { data }));
        };
        this.addEventListener("message", repeat);
      }
    };
  });
  await visitor.goto(proxied);
  await visitor.declareCounters();
  const conversation = await visitor.converse("Hello");
  const kept = conversation.call("slow", {}, { timeout_s: 50 });
  await expect.poll(() => visitor.runs()).toBe(1);
  network.cut();
  await expect(visitor.status).toHaveText("Reconnecting…");
  await page.evaluate(() => finish("kept"));
  await conversation.say("Answer");
  await visitor.type("Question");
  network.restore();
  expect((await kept).result).toBe("kept");
  await expect.poll(() => conversation.messages()).toEqual(["Hello", "Answer", "Question"]);

  const interrupted = conversation.call("slow", {}, { timeout_s: 300 });
  await expect.poll(() => visitor.runs()).toBe(2);
  await visitor.reload();
  expect((await interrupted).error.code).toBe("page_closed");
  await visitor.declareCounters();
  await visitor.connected();
  await server.kill();
  await server.start();
  await conversation.say("Back");
  await expect(visitor.bubbles).toHaveText(["Hello", "Answer", "Question", "Back"]);
  expect((await conversation.call("count")).result).toBe(3);
});

test("a handler that navigates still returns, and the page works again after Back", async ({
  visitor,
  page,
  host,
  embed,
}) => {
  const [first] = ['location.assign("/1")', "history.back()"].map((move, n) => {
    const declare = `flowWidget.defineFunction({ name: "on${n}", description: "d" }, () => { ${move}; return ${n} })`;
    return host.serve(`/${n}`, htmlPage(`${embed}<script type="module">${declare}</script>`));
  });
  await visitor.goto(first);
  const conversation = await visitor.converse();

  for (const n of [0, 1, 0]) {
    await expect.poll(() => conversation.functionNames()).toEqual([`on${n}`]);
    expect(await conversation.call(`on${n}`)).toMatchObject({ status: "ok", result: n });
  }
  await expect(page.locator("pagehand-widget article")).toHaveText([/Done/, /Done/, /Done/]);
});

test("history follows a verified user, and a reset reaches every tab", async ({ visitor, site, newTab }) => {
  const signIn = (tab, sub) => tab.push("set", "user:token", [signUserToken(site.identity_secret, { sub })]);
  await visitor.goto();
  const conversation = await visitor.converse("From A");
  await signIn(visitor, "a");
  await expect.poll(async () => (await conversation.get()).visitor.user?.id).toBe("a");
  await signIn(visitor, "b");
  await visitor.converse("From B");
  await expect(visitor.bubbles).toHaveText(["From B"]);

  const second = await newTab();
  await second.goto();
  await second.connected();
  await expect(second.bubbles).toHaveCount(0);
  await signIn(second, "a");
  await expect(second.bubbles).toHaveText(["From A"]);
  await second.push("do", "session:reset");
  for (const tab of [visitor, second]) {
    await expect(tab.bubbles).toHaveCount(0);
    await expect.poll(() => tab.stored()).toEqual({});
  }
});

test("it works under a strict CSP, with a wrong clock and storage denied", async ({
  visitor,
  page,
  host,
  server,
  site,
}) => {
  const hostile = `
    Date.now = () => 0;
    const get = () => { throw new DOMException("The operation is insecure.", "SecurityError") };
    for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
    window.violations = [];
    addEventListener("securitypolicyviolation", ({ violatedDirective }) => violations.push(violatedDirective));
    window.$connect = [["define", "function", [{ name: "violations", description: "d" }, () => violations]]];`;
  host.serve("/hostile.js", hostile, { "content-type": "text/javascript" });
  const policy = `default-src 'none'; img-src 'self'; script-src 'self' ${server.url}; connect-src ${server.url} ${server.url.replace("http", "ws")}`;
  const html = `<script src="/hostile.js"></script><script async src="${server.url}/widget.js" data-site="${site.key}"></script>`;
  await visitor.goto(host.serve("/strict", htmlPage(html), { "content-security-policy": policy }));
  const conversation = await visitor.converse();

  await expect(visitor.launcher).toHaveCSS("position", "fixed");
  expect(await conversation.call("violations")).toMatchObject({ status: "ok", result: [] });
  await page.keyboard.press("Escape");
  await expect(visitor.launcher).toBeFocused();
});

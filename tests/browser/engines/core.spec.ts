import { writeFile } from "node:fs/promises";
import { htmlPage, snippet, strictPolicy } from "../support/host";
import { signUserToken } from "../support/visitor";
import { expect, test } from "./fixtures";

// A cold Firefox is slow to load its first page.
test.slow();

test("a page declares, the visitor chats, and calls run, fail and ask first", async ({
  tab,
  host,
  embed,
  engineName,
}, info) => {
  const declare = `
    const parameters = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
    flowWidget.defineFunction({ name: "Echo", description: "d", parameters }, ({ text }) => text + "\\ud800");
    $connect.push(["register", "function", [
      { name: "cycle", description: "d", handler: () => { const a = {}; a.a = a; return a } },
      { name: "refund", description: "d", confirm: "Refund it?", handler: () => "refunded" },
      { name: "has space", description: "d", handler() {} },
    ]]);</script>`;
  await tab.goto(host.serve("/declares", htmlPage(embed.replace("</script>", declare))));
  expect(await tab.page.evaluate(() => navigator.userAgent)).toMatch(
    { firefox: /Firefox/, webkit: /Version.*Safari/ }[engineName],
  );
  expect(await tab.stored()).toEqual({});
  const conversation = await tab.converse("Hello 😀");
  await conversation.say("<b>Hi</b>");
  await tab.expectThread("Hello 😀", "<b>Hi</b>");

  expect(await conversation.functionNames()).toEqual(["Echo", "cycle", "refund"]);
  expect((await conversation.call("Echo", { text: "a" })).result).toBe("a\ufffd");
  expect((await conversation.call("Echo", { text: 1 })).error.code).toBe("invalid_arguments");
  expect((await conversation.call("cycle")).error.code).toBe("result_not_serializable");
  const refund = conversation.call("refund");
  await tab.click(".prompt .primary");
  expect((await refund).result).toBe("refunded");
  await tab.expectTexts(".outcome").toEqual(["Done", "Failed", "Done"]);

  const path = info.outputPath("shot.png");
  await writeFile(path, await tab.page.screenshot());
  await tab.page.upload("[type=file]", path);
  await tab.type("Look");
  await tab.expectTexts("[role=log] canvas").toHaveLength(1);
});

test("a handler runs once through a repeated frame, a lost socket, a reload and a crash", async ({
  tab,
  server,
  site,
  host,
  network,
}) => {
  const expectRuns = (runs) => expect.poll(async () => (await tab.stored()).runs).toBe(`${runs}`);
  const repeatCalls = () => {
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(url);
        const repeat = ({ data, isTrusted }) => {
          if (isTrusted && JSON.parse(data).type === "call") this.dispatchEvent(new MessageEvent("message", { data }));
        };
        this.addEventListener("message", repeat);
      }
    };
  };
  const proxied = host.serve(
    "/repeats",
    htmlPage(`<script>(${repeatCalls})()</script>${snippet(network.url, site.key)}`),
  );
  await tab.goto(proxied);
  await tab.declareCounters();
  const conversation = await tab.converse("Hello");
  const kept = conversation.call("slow", {}, { timeout_s: 150 });
  await expectRuns(1);
  network.cut();
  await tab.expectStatus("Reconnecting…");
  await tab.page.evaluate(() => finish("kept"));
  await conversation.say("Answer");
  await tab.type("Question");
  network.restore();
  expect((await kept).result).toBe("kept");
  await expect.poll(() => conversation.messages()).toEqual(["Hello", "Answer", "Question"]);

  const interrupted = conversation.call("slow", {}, { timeout_s: 300 });
  await expectRuns(2);
  await tab.goto(proxied);
  expect((await interrupted).error.code).toBe("page_closed");
  await tab.declareCounters();
  await tab.expectStatus("Connected");
  await server.kill();
  await server.start();
  await conversation.say("Back");
  await tab.expectThread("Hello", "Answer", "Question", "Back");
  expect((await conversation.call("count")).result).toBe(3);
});

test("a handler that navigates still returns, and the page works again after Back", async ({ tab, host, embed }) => {
  const [first] = ['location.assign("/1")', "history.back()"].map((move, n) => {
    const declare = `flowWidget.defineFunction({ name: "on${n}", description: "d" }, () => { ${move}; return ${n} })`;
    return host.serve(`/${n}`, htmlPage(`${embed}<script type="module">${declare}</script>`));
  });
  await tab.goto(first);
  const conversation = await tab.converse("Hello");

  for (const n of [0, 1, 0]) {
    await expect.poll(() => conversation.functionNames()).toEqual([`on${n}`]);
    expect(await conversation.call(`on${n}`)).toMatchObject({ status: "ok", result: n });
  }
  await expect.poll(() => conversation.functionNames()).toEqual(["on1"]);
  await tab.expectTexts(".outcome").toEqual(["Done", "Done", "Done"]);
});

test("history follows a verified user, the focused tab takes a call, and a reset reaches every tab", async ({
  tab,
  site,
  openTab,
}) => {
  const signIn = (tab, sub) => tab.push("set", "user:token", [signUserToken(site.identity_secret, { sub })]);
  await tab.goto();
  const conversation = await tab.converse("From A");
  await signIn(tab, "a");
  await expect.poll(async () => (await conversation.get()).visitor.user?.id).toBe("a");
  await signIn(tab, "b");
  await tab.converse("From B");
  await tab.expectThread("From B");

  const second = await openTab();
  await second.goto();
  await second.expectStatus("Connected");
  await second.expectThread();
  const tabs = [tab, second];
  for (const [n, each] of tabs.entries()) {
    await each.page.evaluate((n) => pagehand.defineFunction({ name: "which", description: "d" }, () => n), n);
    await signIn(each, "a");
    await each.expectThread("From A");
  }
  for (const [n, each] of tabs.entries()) {
    await each.page.bringToFront();
    await expect.poll(async () => (await conversation.call("which")).result).toBe(n);
  }

  await second.push("do", "session:reset");
  for (const each of tabs) {
    await each.expectThread();
    await expect.poll(() => each.stored()).toEqual({});
  }
});

test("it is styled and works under a strict CSP, with a wrong clock and storage denied", async ({
  tab,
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
    const look = () => getComputedStyle(document.querySelector("pagehand-widget").shadowRoot.querySelector(".panel"));
    window.$connect = [
      ["define", "function", [{ name: "report", description: "d" }, () => [look().position, ...violations]]],
      ["do", "chat:open"],
    ];`;
  host.serve("/hostile.js", hostile, { "content-type": "text/javascript" });
  const html = `<script src="/hostile.js"></script><script async src="${server.url}/widget.js" data-site="${site.key}"></script>`;
  await tab.goto(host.serve("/strict", htmlPage(html), strictPolicy(server.url, "img-src 'self'")));
  const conversation = await tab.converse("Hello");

  expect(await conversation.call("report")).toMatchObject({ status: "ok", result: ["fixed"] });
});

test("it works over a modal dialog that traps the focus, and Escape closes only the chat", async ({
  tab,
  host,
  embed,
  api,
  site,
}) => {
  const modal = `<dialog style="translate: -10px"><input></dialog><script>
    const [dialog, input] = document.querySelectorAll("dialog, input");
    dialog.showModal();
    for (const type of ["focusin", "click"]) document.addEventListener(type, () => input.focus(), true);
  </script>`;
  await tab.goto(host.serve("/modal", htmlPage(modal + embed)));
  await tab.page.evaluate(() =>
    pagehand.defineFunction({ name: "refund", description: "d", confirm: true }, () => ({ paid: 5 })),
  );
  await tab.find(":popover-open");
  await tab.click(".launcher");
  await tab.type("Hello");
  const refund = (await api.join(site.key, "Hello")).call("refund");
  await tab.click(".prompt .primary");
  expect((await refund).status).toBe("ok");

  const unfolded = () =>
    tab.page.evaluate(() => document.querySelector("pagehand-widget").shadowRoot.querySelector("details").open);
  await tab.expectTexts(".outcome").toEqual(["Done"]);
  const before = await unfolded();
  await tab.click("summary");
  await expect.poll(unfolded).toBe(!before);

  await tab.page.pressEscape();
  await tab.find(".panel[hidden]");
  expect(
    await tab.page.evaluate(() => [document.querySelector("dialog").open, document.querySelector("input").value]),
  ).toEqual([true, ""]);
});

test("on a small screen, Back closes the chat after a reload, and leaves the page where it is", async ({
  tab,
  host,
  embed,
}) => {
  const read = (script) => expect.poll(() => tab.page.evaluate(script));
  await tab.page.resize(700, 400);
  await tab.goto(host.serve("/long", htmlPage(`<p style="height: 400vh"></p>${embed}`)));
  await tab.converse("Hello");
  await tab.page.evaluate(() => {
    window.old = true;
    location.reload();
  });
  await read(() => !window.old && document.activeElement.shadowRoot?.activeElement.className).toBe("panel");

  await tab.page.evaluate(() => {
    scrollTo(0, 500);
    history.back();
  });
  await tab.find(".panel[hidden]");
  await read(() => [location.pathname, history.scrollRestoration, scrollY]).toEqual(["/long", "auto", 500]);
});

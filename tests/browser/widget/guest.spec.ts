// The widget is a guest on pages that it does not control.

import { htmlPage, strictPolicy } from "../support/host";
import { expect, test } from "../support/visitor";

test("until the chat is opened there is no cookie, storage or socket", async ({ visitor, page, context }) => {
  const requests = [];
  page.on("request", (request) => requests.push(new URL(request.url()).pathname.split("/")[1]));
  await visitor.goto();
  await page.evaluate(() => pagehand.defineFunction({ name: "f", description: "d" }, () => 1));
  await visitor.reload();

  expect(await context.storageState({ indexedDB: true })).toEqual({ cookies: [], origins: [] });
  expect(await visitor.stored()).toEqual({});
  expect(visitor.sockets).toEqual([]);
  expect(new Set(requests)).toEqual(new Set(["", "widget.js", "widget"]));
  await visitor.launcher.click();
  await visitor.connected();
  expect(await context.cookies()).toEqual([]);
});

test("it adds three globals and patches none", async ({ visitor, page, host, embed }) => {
  const snapshot =
    "new Set([...Object.keys(window), history.pushState, fetch, WebSocket, onmessage, Array.prototype.push])";
  await visitor.goto(host.serve("/globals", htmlPage(`<script>const before = ${snapshot}</script>${embed}`)));
  const added = await page.evaluate(`[...${snapshot}].filter((item) => !before.has(item)).map(String).sort()`);
  expect(added).toEqual(["$connect", "flowWidget", "pagehand"]);
});

test("included twice, it shows one launcher and runs a call once", async ({ visitor, host, embed }) => {
  await visitor.goto(host.serve("/twice", htmlPage(embed + embed)));
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  await conversation.call("count");

  await expect(visitor.launcher).toHaveCount(1);
  expect(await visitor.runs()).toBe(1);
  expect(visitor.sockets).toHaveLength(1);
});

test("it is styled and works under a strict CSP with Trusted Types", async ({ visitor, page, host, server, site }) => {
  const html = htmlPage(`<script async src="${server.url}/widget.js" data-site="${site.key}"></script>`);
  await page.addInitScript(() => {
    window.violations = [];
    addEventListener("securitypolicyviolation", ({ violatedDirective }) => violations.push(violatedDirective));
  });
  await visitor.goto(host.serve("/strict", html, strictPolicy(server.url)));
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  await conversation.call("count");

  await expect(visitor.cards).toContainText("Done");
  await expect(visitor.launcher).toHaveCSS("position", "fixed");
  await expect(visitor.launcher).not.toHaveCSS("background-color", "rgba(0, 0, 0, 0)");
  expect(await page.evaluate(() => violations)).toEqual([]);
});

test("when the page swaps its DOM there is still one launcher, one socket and the draft", async ({
  visitor,
  page,
  embed,
}) => {
  await visitor.goto();
  await visitor.converse("Hello");
  await visitor.input.fill("Half a thou");
  for (const swap of ["body", "body", "body", "children", "root"]) {
    await page.evaluate(
      async ([swap, embed]) => {
        const body = document.createElement("body");
        body.append(document.createRange().createContextualFragment(embed));
        const ran = new Promise((resolve) => body.querySelector("[src]").addEventListener("load", resolve));
        if (swap === "root") document.documentElement.replaceWith(document.createElement("html"));
        if (swap === "body") document.body.replaceWith(body);
        else document.documentElement.replaceChildren(body);
        await ran;
      },
      [swap, embed],
    );
    await expect(visitor.launcher).toHaveCount(1);
    await expect(visitor.input).toHaveValue("Half a thou");
  }
  await expect(visitor.bubbles).toHaveText(["Hello"]);
  expect(visitor.sockets).toHaveLength(1);
});

test("neither the page's styles nor the widget's change the other", async ({ visitor, page, host, embed }) => {
  const aggressive = `<style>
    html { font-size: 10px; direction: rtl; --accent: red; --text: red; text-transform: uppercase }
    body { transform: translateX(5px) }
    * { color: red !important; font: italic 30px/3 serif !important; letter-spacing: 4px !important; margin: 9px !important }
    html > * { display: block !important; opacity: 0.5 !important; filter: blur(1px) !important }
    html > ::before { content: "x" !important }
    :not(:defined), :empty { visibility: hidden }
  </style>`;
  const content = '<button class="launcher">A</button><p class="panel bubble">B</p>';
  const stylesOf = (selector) =>
    page.locator(selector).evaluateAll(async (elements) => {
      await Promise.all(elements.flatMap((element) => element.getAnimations()).map(({ finished }) => finished));
      const names = ["color", "font", "letterSpacing", "textTransform", "visibility", "opacity", "filter", "margin"];
      return elements.map((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x, y, width, height, ...names.map((name) => getComputedStyle(element)[name])];
      });
    });

  await page.goto(host.serve("/bare", htmlPage(content)));
  const pageAlone = await stylesOf("html, body, body *:not(script)");
  await visitor.goto(host.serve("/plain", htmlPage(content + embed)));
  await visitor.push("do", "chat:open");
  await visitor.connected();
  const widgetAlone = await stylesOf("pagehand-widget, pagehand-widget *");
  expect(await stylesOf("html, body, body *:not(script)")).toEqual(pageAlone);

  await visitor.goto(host.serve("/aggressive", htmlPage(content + embed, aggressive)));
  await visitor.connected();
  expect(await stylesOf("pagehand-widget, pagehand-widget *")).toEqual(widgetAlone);
});

test("typing in the chat sets off none of the page's shortcuts", async ({ visitor, page }) => {
  await visitor.goto();
  await page.evaluate(() => addEventListener("keydown", (event) => event.key === "/" && event.preventDefault()));
  await visitor.launcher.click();
  await page.keyboard.type("a/b");
  await expect(visitor.input).toHaveValue("a/b");
});

test("with storage denied the chat works, and keeps its visitor across a reconnect", async ({
  visitor,
  page,
  network,
  proxied,
}) => {
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("Access is denied", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage", "BroadcastChannel"])
      Object.defineProperty(window, name, { get });
  });
  await visitor.goto(proxied);
  await page.evaluate(() => pagehand.defineFunction({ name: "f", description: "d" }, () => 1));
  const conversation = await visitor.converse("Hello");
  network.cut();
  await conversation.say("Hi");
  network.restore();

  await expect(visitor.bubbles).toHaveText(["Hello", "Hi"]);
  expect((await conversation.call("f")).status).toBe("ok");
});

test("the conversation survives a handler that clears storage and reloads", async ({ visitor, page }) => {
  await visitor.goto();
  await page.evaluate(() =>
    pagehand.defineFunction({ name: "wipe", description: "d" }, () => {
      localStorage.clear();
      sessionStorage.clear();
      location.reload();
    }),
  );
  const conversation = await visitor.converse("Hello");
  const [call] = await Promise.all([conversation.call("wipe"), page.waitForEvent("load")]);

  expect(call.status).toBe("ok");
  await expect(visitor.panel).toBeVisible();
  await expect(visitor.bubbles).toHaveText(["Hello"]);
});

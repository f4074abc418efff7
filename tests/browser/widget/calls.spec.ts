import { htmlPage } from "../support/host";
import { Tap } from "../support/tap";
import { expect, test } from "../support/visitor";

test("a handler gets the arguments and its context, and the visitor sees a card", async ({ visitor }) => {
  await visitor.goto();
  await visitor.page.evaluate(() => {
    const parameters = { type: "object", properties: { orderId: { type: "string" } } };
    pagehand.defineFunction({ name: "get_order", description: "d", parameters }, async (args, context) => {
      window.seen = { args, callId: context.callId, caller: context.caller, aborted: context.signal.aborted };
      return { items: [{ name: "Mug", quantity: 2 }], giftWrap: true };
    });
    pagehand.push(["on", "call", (call) => Object.assign(window, { call })]);
  });
  const conversation = await visitor.converse();
  const { id, status } = await conversation.call("get_order", { orderId: "A1042" });

  const args = { orderId: "A1042" };
  expect(status).toBe("ok");
  expect(await visitor.page.evaluate(() => [seen, call])).toEqual([
    { args, callId: id, caller: "api", aborted: false },
    { id, name: "get_order", arguments: args, caller: "api", status: "ok" },
  ]);
  await expect(visitor.cards).toContainText(/Get order.*Done.*Demo Admin.*Order id.*A1042.*Gift wrap.*Yes/);
  await visitor.cards.getByText("Get order").click();
  await expect(visitor.cards.getByRole("columnheader")).toHaveText(["Name", "Quantity"]);
  await expect(visitor.cards.getByRole("cell")).toHaveText(["Mug", "2"]);
});

test("whatever a handler returns or throws, the call ends and says that it ran", async ({ visitor }) => {
  const ok = (result) => ({ status: "ok", result });
  const failed = (code, words = "") => ({ status: "error", error: { code, message: expect.stringContaining(words) } });
  const cases = {
    "return undefined": ok(null),
    'return ""': ok(""),
    "return false": ok(false),
    "return [NaN, new Date(0)]": ok([null, "1970-01-01T00:00:00.000Z"]),
    'return "é".repeat(8191)': ok("é".repeat(8191)),
    'return "é".repeat(8191) + "x"': failed("result_too_large"),
    'return "x".repeat(5e6)': failed("result_too_large"),
    "const a = {}; a.a = a; return a": failed("result_not_serializable", "circular"),
    "return 1n": failed("result_not_serializable", "BigInt"),
    "return () => 1": failed("result_not_serializable", "function"),
    "return { toJSON() { throw null } }": failed("result_not_serializable"),
    "let a = []; for (let n = 0; n < 5000; n++) a = [a]; return a": { status: "error" },
    "throw null": failed("handler_threw", "null"),
    'throw "Out of stock"': failed("handler_threw", "Out of stock"),
    "throw { status: 409 }": failed("handler_threw", "409"),
    "throw new RangeError()": failed("handler_threw", "RangeError"),
    "throw { get message() { throw 1 } }": failed("handler_threw", "cannot be read"),
    'throw new Error("😀".repeat(1e6))': failed("handler_threw", "😀…"),
    'return Promise.reject(new Error("Later"))': failed("handler_threw", "Later"),
  };
  await visitor.goto();
  await visitor.page.evaluate((bodies) => {
    for (const name of bodies) pagehand.defineFunction({ name, description: "d" }, new Function(name));
  }, Object.keys(cases));
  const conversation = await visitor.converse();

  for (const [body, outcome] of Object.entries(cases))
    expect(await conversation.call(body), body).toMatchObject(outcome);
  await expect(visitor.cards).toHaveCount(Object.keys(cases).length);
  expect(visitor.sockets).toHaveLength(1);
});

test("any JavaScript string survives in any field, with lone surrogates repaired", async ({ visitor, api, site }) => {
  const repaired = 'a\ufffd \ufffd\ufffd \\ud800 \\\ufffd 😀 \u2028 \u0000 \uffff "<b>';
  await visitor.goto();
  await visitor.page.evaluate(() => {
    const odd = 'a\ud800 \udc00\ud800 \\ud800 \\\udfff 😀 \u2028 \u0000 \uffff "<b>';
    const parameters = { type: "object", properties: { [odd]: { const: odd } }, required: [odd] };
    document.title = odd;
    pagehand.defineFunction({ name: odd, description: odd, parameters }, () => ({ [odd]: odd }));
    pagehand.defineFunction({ name: "throws", description: "d" }, () => Promise.reject(new Error(odd)));
    pagehand.push(["set", "user:data", [{ [odd]: odd }]]);
    pagehand.push(["do", "message:send", [odd]], ["do", "event:send", [odd, { [odd]: odd }]]);
    pagehand.push(["do", "message:send", ["Done"]]);
  });
  const conversation = await api.join(site.key, "Done");

  const pair = { [repaired]: repaired };
  expect((await conversation.functions())[0]).toMatchObject({ name: repaired, description: repaired });
  expect((await conversation.call(repaired, pair)).result).toEqual(pair);
  expect((await conversation.call("throws")).error.message).toContain(repaired);
  expect((await conversation.get()).visitor.unverified).toEqual(pair);
  expect((await conversation.entries()).slice(0, 2)).toMatchObject([
    { text: repaired },
    { event: { name: repaired, data: pair } },
  ]);
  expect(visitor.sockets).toHaveLength(1);
});

test("a call frame that arrives again, during or after its run, runs nothing", async ({ visitor, page }) => {
  const tap = await Tap.on(page);
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  const call = conversation.call("slow");
  await expect.poll(() => visitor.runs()).toBe(1);

  const frame = tap.latest("call");
  tap.deliver(frame);
  await conversation.say("After the first copy");
  await expect(visitor.bubbles.last()).toHaveText("After the first copy");
  await page.evaluate(() => finish("once"));
  expect((await call).result).toBe("once");
  await expect(visitor.cards).toContainText("Done");
  tap.deliver(frame);

  expect((await conversation.call("count")).result).toBe(2);
  expect(await conversation.calls()).toHaveLength(2);
});

test("a finished call does not run again after a reload, in a new tab or after a restart", async ({
  visitor,
  newTab,
  server,
}) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  await conversation.call("count");

  await visitor.reload();
  const second = await newTab();
  await second.goto();
  for (const tab of [visitor, second]) await tab.declareCounters();
  await server.restart();
  await conversation.say("Back");

  for (const tab of [visitor, second]) {
    await expect(tab.bubbles.last()).toHaveText("Back");
    await expect(tab.cards).toContainText("Done");
  }
  expect((await conversation.call("count")).result).toBe(2);
});

test("a reload during a handler interrupts the call, and the chat goes on", async ({ visitor }) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  const call = conversation.call("slow", {}, { timeout_s: 300 });
  await expect(visitor.cards).toContainText("Running");
  await expect.poll(() => visitor.runs()).toBe(1);

  await visitor.reload();
  await visitor.declareCounters();

  expect(await call).toMatchObject({ status: "interrupted", error: { code: "page_closed" } });
  await expect(visitor.cards).toContainText("May have run");
  await visitor.type("Still here");
  await expect.poll(() => conversation.messages()).toContain("Still here");
  expect(await visitor.runs()).toBe(1);
});

test("closing the tab during a handler interrupts the call", async ({ visitor, page }) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  const call = conversation.call("slow", {}, { timeout_s: 300 });
  await expect.poll(() => visitor.runs()).toBe(1);

  await page.close({ runBeforeUnload: true });
  expect(await call).toMatchObject({ status: "interrupted", error: { code: "page_closed" } });
});

test("a timeout aborts the handler's signal, and its late result is not sent", async ({ visitor, page }) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();

  expect((await conversation.call("slow", {}, { timeout_s: 2 })).status).toBe("timeout");
  await expect(visitor.cards).toContainText("May have run");
  await page.waitForFunction(() => signal.aborted);
  await page.evaluate(() => finish("late"));
  await conversation.call("count");
  await expect.poll(() => visitor.sent("result").map(({ outcome }) => outcome.json)).toEqual(["2"]);
  expect(visitor.warnings).toEqual([expect.stringMatching(/"slow" timed out.*event:send/)]);
});

test("a handler that gives up at its deadline has timed out, not failed", async ({ visitor, page }) => {
  await page.clock.install();
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  const call = conversation.call("slow", {}, { timeout_s: 5 });
  await expect.poll(() => visitor.runs()).toBe(1);
  await page.evaluate(() => signal.addEventListener("abort", () => finish(Promise.reject(signal.reason))));
  // The page's deadline always comes a little before the server's.
  await page.clock.fastForward(5_000);

  expect((await call).status).toBe("timeout");
});

test("a handler that uses most of its time is named in the browser console", async ({ visitor, page }) => {
  await visitor.goto();
  await visitor.declareCounters();
  await page.evaluate(() =>
    pagehand.defineFunction({ name: "export", description: "d" }, () => {
      const now = Date.now;
      Date.now = () => now() + 250_000;
    }),
  );
  const conversation = await visitor.converse();

  for (const name of ["count", "export"])
    expect((await conversation.call(name, {}, { timeout_s: 300 })).status).toBe("ok");
  await expect.poll(() => visitor.warnings).toEqual([expect.stringMatching(/"export" came close.*event:send/)]);
});

test("a call runs a new handler of the same manifest, and none of a changed one", async ({ visitor, page }) => {
  const tap = await Tap.on(page);
  tap.hold("call");
  await visitor.goto();
  const define = (description, value) =>
    page.evaluate(
      ([description, value]) => {
        window.controller?.abort();
        window.controller = new AbortController();
        pagehand.defineFunction({ name: "refund", description, signal: controller.signal }, () => {
          window.ran = value;
        });
        pagehand.defineFunction({ name: `other ${value}`, description: "d" }, () => 1);
      },
      [description, value],
    );
  await define("Refunds one item", "first");
  const conversation = await visitor.converse();
  const callAcross = async (change) => {
    const earlier = tap.latest("call");
    const call = conversation.call("refund");
    await expect.poll(() => tap.latest("call")).not.toBe(earlier);
    await change();
    tap.deliver(tap.latest("call"));
    return call;
  };

  expect((await callAcross(() => define("Refunds one item", "second"))).status).toBe("ok");
  expect((await callAcross(() => define("Refunds everything", "third"))).status).toBe("refused");
  expect(await page.evaluate(() => ran)).toBe("second");
  await expect(visitor.cards.last()).toContainText("Did not run");
});

test("what a handler declares, and where it routes to, reach the server before its result", async ({ visitor }) => {
  await visitor.goto();
  await visitor.page.evaluate(() => {
    const route = (n) => {
      history.pushState(null, "", `/step/${n}?secret=1#secret`);
      $connect.push(["register", "function", [{ name: `step${n}`, description: "d", handler: () => route(n + 1) }]]);
    };
    route(0);
  });
  const conversation = await visitor.converse();

  for (let n = 0; n < 5; n++) {
    const call = await conversation.call(`step${n}`);
    expect(call).toMatchObject({ status: "ok", page_url: expect.stringMatching(`/step/${n}$`) });
    expect(await conversation.functionNames()).toEqual([`step${n + 1}`]);
  }
  expect(JSON.stringify([visitor.sent("hello"), visitor.sent("location")])).not.toContain("secret");
});

test("a handler that navigates still returns, across three page loads", async ({ visitor, host, embed }) => {
  const moves = [
    'location.href = "/1"',
    'await Promise.resolve(); location.replace("/2")',
    'location.assign("/3")',
    "",
  ];
  const [first] = moves.map((move, n) => {
    const declare = `flowWidget.defineFunction({ name: "on${n}", description: "d" }, async () => { ${move}; return ${n} })`;
    return host.serve(`/${n}`, htmlPage(`${embed}<script type="module">${declare}</script>`));
  });
  await visitor.goto(first);
  const conversation = await visitor.converse();

  for (const n of [0, 1, 2, 3]) {
    // No waiting here: the very next step must see the page that is loading.
    expect(await conversation.functionNames()).toEqual([`on${n}`]);
    expect(await conversation.call(`on${n}`)).toMatchObject({ status: "ok", result: n });
  }
  await expect(visitor.panel).toBeVisible();
  await expect(visitor.cards).toHaveText([/Done/, /Done/, /Done/, /Done/]);
});

import { Api } from "../support/api";
import { htmlPage, snippet } from "../support/host";
import { Tap } from "../support/tap";
import { expect, test, Visitor } from "../support/visitor";

test("messages written both ways across a silent gap appear once and in order", async ({
  visitor,
  page,
  network,
  proxied,
}) => {
  await page.clock.install();
  await visitor.goto(proxied);
  const conversation = await visitor.converse("Hello");
  await expect(page.getByText("Demo Admin joined")).toBeVisible();

  network.swallow();
  for (const n of [1, 2, 3]) {
    await visitor.type(`Question ${n}`);
    await conversation.say(`Answer ${n}`);
  }
  await expect(page.getByText("Sending…")).toHaveCount(3);
  network.restore();
  await page.clock.fastForward(15_000);

  const all = ["Hello", "Answer 1", "Answer 2", "Answer 3", "Question 1", "Question 2", "Question 3"];
  await expect(page.getByText("Sending…")).toHaveCount(0);
  await expect(visitor.bubbles).toHaveText(all);
  expect(await conversation.messages()).toEqual(all);
});

test("a socket that is silent for 45 seconds is replaced", async ({ visitor, page, network, proxied }) => {
  await page.clock.install();
  await visitor.goto(proxied);
  const conversation = await visitor.converse();
  await expect(page.getByText("Demo Admin joined")).toBeVisible();
  network.swallow();
  await conversation.say("Anyone there?");
  network.restore();

  await page.clock.fastForward(45_000);
  await expect(visitor.bubbles.last()).toHaveText("Anyone there?");
  expect(visitor.sockets).toHaveLength(2);
});

test("a message whose acknowledgement was lost is stored once", async ({ visitor, page, network, proxied }) => {
  const tap = await Tap.on(page);
  await visitor.goto(proxied);
  await visitor.push("do", "chat:open");
  tap.hold("accepted", "entries");
  const conversation = await visitor.converse("Only once");
  network.cut();
  await expect(visitor.status).toHaveText("Reconnecting…");
  network.restore();

  await expect.poll(() => tap.received.filter(({ type }) => type === "accepted")).toHaveLength(2);
  expect(await conversation.messages()).toEqual(["Only once"]);
});

test("after a crash the page reconnects, catches up and declares again", async ({ visitor, server }) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse("Before");
  await server.kill();
  await expect(visitor.status).toHaveText("Reconnecting…");
  await visitor.type("During");
  await server.start();

  await expect.poll(() => conversation.messages()).toEqual(["Before", "During"]);
  await expect(visitor.bubbles).toHaveText(["Before", "During"]);
  expect((await conversation.call("count")).status).toBe("ok");
  expect(new Set(visitor.sent("hello").map(({ page }) => page)).size).toBe(1);
});

test("a result that is ready while the socket is down is delivered afterwards", async ({
  visitor,
  page,
  network,
  proxied,
}) => {
  await visitor.goto(proxied);
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  const call = conversation.call("slow", {}, { timeout_s: 50 });
  await expect.poll(() => visitor.runs()).toBe(1);
  network.cut();
  await expect(visitor.status).toHaveText("Reconnecting…");
  await page.evaluate(() => finish("kept"));
  network.restore();

  expect(await call).toMatchObject({ status: "ok", result: "kept" });
  expect(await visitor.runs()).toBe(1);
});

test("coming online skips the wait for the next attempt", async ({ visitor, page, network, proxied }) => {
  await page.clock.install();
  await visitor.goto(proxied);
  await visitor.converse();
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 5_000));
  network.cut();
  await expect(visitor.status).toHaveText("Reconnecting…");
  network.restore();

  await page.evaluate(() => dispatchEvent(new Event("online")));
  await visitor.connected();
});

test("an unsent message and the draft survive a page load", async ({ visitor, network, proxied }) => {
  await visitor.goto(proxied);
  const conversation = await visitor.converse("Hello");
  network.cut();
  await visitor.type("Written offline");
  await visitor.input.fill("Half a thou");
  await visitor.goto();

  await expect.poll(() => conversation.messages()).toEqual(["Hello", "Written offline"]);
  await expect(visitor.input).toHaveValue("Half a thou");
});

test("a message that the server refuses is marked, and can be sent again", async ({ visitor, page }) => {
  let refusing = true;
  await page.routeWebSocket(/socket$/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((text) => {
      const frame = JSON.parse(String(text));
      server.send(refusing && frame.text ? JSON.stringify({ ...frame, text: "x".repeat(10_001) }) : text);
    });
  });
  await visitor.goto();
  await visitor.launcher.click();
  await visitor.type("Hello");
  await expect(page.getByText("Not sent.")).toBeVisible();
  refusing = false;
  await page.getByRole("button", { name: "Try again" }).click();

  await expect(page.getByRole("log")).toContainText("Hello");
  await expect(visitor.bubbles).toHaveText(["Hello"]);
});

test("under a tighter rate than the page expects, everything still arrives in order", async ({
  page,
  host,
  startServer,
}) => {
  const server = await startServer({ PAGEHAND_FRAMES_PER_SECOND: "5", PAGEHAND_FRAME_BURST: "8" });
  const api = new Api(server.url, (await server.addMember()).token);
  const { key } = await server.addSite();
  const visitor = new Visitor(page, api, key, host.serve("/tight", htmlPage(snippet(server.url, key))));
  await visitor.goto();
  const conversation = await visitor.converse("Hello");
  await page.evaluate(async () => {
    for (let n = 1; n <= 30; n++) await pagehand.defineFunction({ name: "f", description: `Round ${n}` }, () => n);
    for (const text of ["One", "Two", "Three"]) pagehand.push(["do", "message:send", [text]]);
  });

  await expect.poll(() => conversation.messages()).toEqual(["Hello", "One", "Two", "Three"]);
  await expect.poll(async () => (await conversation.functions())[0]?.description).toBe("Round 30");
  expect(visitor.sent("declare").length).toBeGreaterThan(30);
  expect(visitor.sockets).toHaveLength(1);
});

test("a network failure at load only delays the launcher", async ({ visitor, page }) => {
  await page.route("**/widget/sites/**", (route) => route.abort(), { times: 1 });
  await visitor.goto();
  await expect(visitor.launcher).toBeVisible();
  expect(visitor.warnings).toEqual([expect.stringContaining("Cannot reach")]);
});

test("a wrong key, origin or tag shows no launcher, and says how to fix it", async ({
  visitor,
  page,
  host,
  server,
}) => {
  const elsewhere = await server.addSite({ origin: "https://shop.example.com" });
  for (const [key, advice] of [
    ["site_missing", '"site_missing". Copy the snippet'],
    [elsewhere.key, `"${host.url}". An admin can add it`],
    ["", "data-site"],
  ]) {
    await page.goto(host.serve("/wrong", htmlPage(snippet(server.url, key))));
    await expect.poll(() => visitor.warnings.at(-1)).toContain(advice);
    await expect(page.locator("pagehand-widget")).toHaveCount(0);
  }
});

test("frames and fields from a newer server are ignored", async ({ visitor, page }) => {
  const tap = await Tap.on(page);
  await visitor.goto();
  const conversation = await visitor.converse("Hello");
  await expect(page.getByText("Demo Admin joined")).toBeVisible();
  tap.deliver({ type: "hologram", depth: 3 });
  tap.deliverEntry({ seq: 100, kind: "event", author: { kind: "system" }, event: { type: "eclipse" }, mood: "fine" });
  await conversation.say("Hi");

  await expect(visitor.bubbles).toHaveText(["Hello", "Hi"]);
});

test("a page that goes while its socket is down still hands in its results, and ends its other calls", async ({
  visitor,
  page,
}) => {
  const tap = await Tap.on(page);
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse();
  const unfinished = conversation.call("slow", {}, { timeout_s: 300 });
  await expect.poll(() => visitor.runs()).toBe(1);
  const finished = conversation.call("slow", {}, { timeout_s: 300 });
  await expect.poll(() => visitor.runs()).toBe(2);
  await tap.cut();
  await expect(visitor.status).toHaveText("Reconnecting…");
  await page.evaluate(() => finish("kept"));
  await page.goto("about:blank");

  expect(await finished).toMatchObject({ status: "ok", result: "kept" });
  expect((await unfinished).error.code).toBe("page_closed");
});

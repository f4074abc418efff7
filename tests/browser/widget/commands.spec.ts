import { htmlPage } from "../support/host";
import { expect, test } from "../support/visitor";

function record(page, ...names) {
  return page.evaluate((names) => {
    window.events = [];
    for (const name of names) pagehand.push(["on", name, (payload) => events.push([name, payload])]);
  }, names);
}

const recorded = (page) => page.evaluate(() => events);

test("ready fires once for a listener added before or after it", async ({ visitor, page, host, embed }) => {
  const listen = 'window.heard = []; $connect.push(["on", "ready", () => heard.push("early")]);</script>';
  await visitor.goto(host.serve("/early", htmlPage(embed.replace("</script>", listen))));
  await page.evaluate(() => pagehand.push(["on", "ready", () => heard.push("late")]));
  expect(await page.evaluate(() => heard)).toEqual(["early", "late"]);
});

test("opening and closing fire one event for each change, until off", async ({ visitor, page }) => {
  await visitor.goto();
  await record(page, "chat:opened", "chat:closed");
  await page.evaluate(() => {
    const removed = () => events.push(["removed"]);
    pagehand.push(["on", "chat:opened", removed], ["off", "chat:opened", removed]);
  });
  await visitor.push("do", "chat:open");
  await visitor.push("do", "chat:open");
  await expect(visitor.panel).toBeVisible();
  await visitor.push("do", "chat:close");

  await expect(visitor.panel).toBeHidden();
  expect(await recorded(page)).toEqual([
    ["chat:opened", undefined],
    ["chat:closed", undefined],
  ]);
});

test("message fires for new messages and not for history, and unread follows the count", async ({
  visitor,
  page,
  api,
  site,
}) => {
  await visitor.goto();
  await record(page, "message", "unread");
  await visitor.push("do", "message:send", ["Hello"]);
  const conversation = await api.join(site.key, "Hello");
  await conversation.post("/messages", { text: "Private", note: true });
  await conversation.say("Hi");

  await expect
    .poll(() => recorded(page))
    .toMatchObject([
      ["message", { text: "Hello", author: { kind: "visitor" } }],
      ["message", { text: "Hi", author: { name: "Demo Admin" } }],
      ["unread", 1],
    ]);
  await expect(visitor.panel).toBeHidden();

  await page.addInitScript(() => {
    window.events = [];
    window.$connect = ["message", "unread"].map((name) => ["on", name, (payload) => events.push([name, payload])]);
  });
  await visitor.reload();
  await expect(visitor.launcher).toHaveAccessibleName("Open chat, 1 unread message");
  await visitor.launcher.click();
  expect(await recorded(page)).toEqual([
    ["unread", 1],
    ["unread", 0],
  ]);
});

test("a listener that throws stops neither the others nor the chat", async ({ visitor, page }) => {
  await visitor.goto();
  await page.evaluate(() => pagehand.push(["on", "message", () => null.text]));
  await record(page, "message");
  await visitor.converse();

  await expect.poll(() => recorded(page)).toHaveLength(1);
  expect(visitor.errors.splice(0)).toEqual([expect.stringContaining("null")]);
});

test("user:data and event:send wait for the visitor, and then reach the team", async ({ visitor }) => {
  await visitor.goto();
  await visitor.push("set", "user:data", [{ plan: "free" }]);
  await visitor.push("do", "event:send", ["export_done", { rows: 3 }]);
  await visitor.push("do", "event:send", ["no_data"]);
  expect(await visitor.stored()).toEqual({});
  expect(visitor.sockets).toEqual([]);
  const conversation = await visitor.converse("Hello");

  expect((await conversation.get()).visitor).toMatchObject({ user: null, unverified: { plan: "free" } });
  expect((await conversation.entries()).slice(0, 2)).toMatchObject([
    { event: { type: "page", name: "export_done", data: { rows: 3 } } },
    { event: { type: "page", name: "no_data", data: null } },
  ]);
  await expect(visitor.bubbles).toHaveText(["Hello"]);
  await visitor.push("set", "user:data", [{ plan: "pro" }]);
  await expect.poll(async () => (await conversation.get()).visitor.unverified).toEqual({ plan: "pro" });
});

test("a burst of messages arrives whole and in order", async ({ visitor, page, api, site }) => {
  const texts = Array.from({ length: 120 }, (_, n) => `Message ${n}`);
  await visitor.goto();
  await page.evaluate((texts) => pagehand.push(...texts.map((text) => ["do", "message:send", [text]])), texts);
  const conversation = await api.join(site.key, "Message 119");

  expect(await conversation.messages()).toEqual(texts);
  await expect(visitor.bubbles).toHaveText(texts);
});

test("the launcher moves left, or hides while the chat still opens", async ({ visitor }) => {
  await visitor.goto();
  expect((await visitor.launcher.boundingBox()).x).toBeGreaterThan(1000);
  await visitor.push("set", "launcher", ["left"]);
  expect((await visitor.launcher.boundingBox()).x).toBeLessThan(100);
  await visitor.push("set", "launcher", ["hidden"]);
  await visitor.push("do", "chat:open");

  await expect(visitor.panel).toBeVisible();
  await expect(visitor.launcher).toBeHidden();
});

test("a bad command is a warning that names the cause, and does nothing", async ({ visitor }) => {
  const cases = [
    [["do", "chat:explode"], "no such command"],
    [["do", "message:send", "Hello"], "in an array"],
    [["do", "message:send", [" "]], "needs text"],
    [["do", "message:send", ["x".repeat(10_001)]], "10000 characters"],
    [["do", "event:send", []], "needs a name"],
    [["do", "event:send", ["big", "x".repeat(16_383)]], "16384 bytes"],
    [["set", "user:data", ["text"]], "needs an object"],
    [["set", "user:token", [42]], "needs a JWT"],
    [["set", "launcher", ["top"]], "left, right or hidden"],
    [["set", "locale", [7]], "needs a language tag"],
    [["register", "function"], "array of functions"],
    [["on", "message", "text"], "needs a function"],
  ];
  await visitor.goto();
  for (const [command] of cases) await visitor.push(...command);
  await visitor.page.evaluate(() => pagehand.push(["on", "mesage", () => 1], "chat:open"));

  const causes = [...cases.map(([, cause]) => cause), "the events are", "must be an array"];
  await expect.poll(() => visitor.warnings).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect(visitor.sockets).toEqual([]);
});

test("a page that has queued too many events is warned, and the visitor can still write", async ({ visitor, page }) => {
  await visitor.goto();
  await page.evaluate(() => {
    for (let n = 0; n <= 500; n++) pagehand.push(["do", "event:send", ["tick", n]]);
  });
  await visitor.launcher.click();
  await visitor.type("Hello");

  await expect(visitor.bubbles).toHaveText(["Hello"]);
  expect(visitor.warnings).toEqual([expect.stringContaining("500 messages and events are still unsent")]);
});

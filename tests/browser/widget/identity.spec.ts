import { expect, signUserToken, test } from "../support/visitor";

const tokenFor = (site, sub, claims = {}) =>
  signUserToken(site.identity_secret, { sub, email: "shared@example.com", ...claims });

const signInAtLoad = (page, jwt) =>
  page.addInitScript((jwt) => {
    window.$connect = [["set", "user:token", [jwt]]];
  }, jwt);

test("two users of one browser, with one e-mail address and no reset, stay apart", async ({ visitor, site }) => {
  await visitor.goto();
  await visitor.push("set", "user:token", [tokenFor(site, "a", { name: "Zoë" })]);
  await visitor.push("set", "user:data", [{ plan: "pro" }]);
  const first = await visitor.converse("From A");
  await visitor.input.fill("A's draft");

  await visitor.push("set", "user:token", [tokenFor(site, "b")]);
  await expect(visitor.input).toHaveValue("");
  const second = await visitor.converse("From B");
  await expect(visitor.bubbles).toHaveText(["From B"]);
  expect((await first.get()).visitor.user).toMatchObject({ id: "a", name: "Zoë" });
  expect((await second.get()).visitor.user.id).toBe("b");
  expect((await second.get()).visitor.unverified).toEqual({});

  await visitor.push("set", "user:token", [tokenFor(site, "a")]);
  await expect(visitor.bubbles).toHaveText(["From A"]);
});

test("history follows a user to another browser, and the JWT is never stored", async ({
  visitor,
  site,
  browser,
  newTab,
}) => {
  const jwt = tokenFor(site, "a");
  await visitor.goto();
  await visitor.push("set", "user:token", [jwt]);
  await visitor.converse("From the laptop");

  const phone = await newTab(await browser.newPage());
  await signInAtLoad(phone.page, jwt);
  await phone.goto();
  expect(phone.sockets).toEqual([]);
  await phone.launcher.click();
  await expect(phone.bubbles).toHaveText(["From the laptop"]);
  await phone.reload();
  expect(JSON.stringify(await phone.stored())).not.toContain(jwt.split(".")[1]);
  await phone.page.close();
});

test("the next person at a browser reads nothing without the JWT", async ({ visitor, site }) => {
  await visitor.goto();
  await visitor.push("set", "user:token", [tokenFor(site, "a")]);
  const earlier = await visitor.converse("Private");
  await visitor.input.fill("A private draft");

  await visitor.reload();
  await expect(visitor.input).toHaveValue("");
  const next = await visitor.converse("Somebody else");
  await expect(visitor.bubbles).toHaveText(["Somebody else"]);
  expect(next.id).not.toBe(earlier.id);
  expect((await next.get()).visitor.user).toBeNull();
});

test("signing in keeps an anonymous conversation, and hides it from a tab without the JWT", async ({
  visitor,
  site,
  newTab,
}) => {
  await visitor.goto();
  const conversation = await visitor.converse("Before signing in");
  const other = await newTab();
  await other.goto();
  await expect(other.bubbles).toHaveCount(1);
  await visitor.push("set", "user:token", [tokenFor(site, "a")]);

  await expect.poll(async () => (await conversation.get()).visitor.user?.id).toBe("a");
  await conversation.say("Welcome back");
  await expect(visitor.bubbles).toHaveText(["Before signing in", "Welcome back"]);
  await expect(other.bubbles).toHaveCount(0);
});

test("after a sign-in in one tab, what is sent in another goes to the user's one thread", async ({
  visitor,
  site,
  api,
  newTab,
}) => {
  await visitor.goto();
  const conversation = await visitor.converse("Hello");
  const other = await newTab();
  await other.goto();
  await other.launcher.click();
  await expect(other.bubbles).toHaveCount(1);
  await visitor.push("set", "user:token", [tokenFor(site, "a")]);
  await expect(other.status).toContainText("You signed in from another tab");
  await visitor.input.fill("For the user's eyes");
  await other.type("From the other tab");

  await expect(visitor.bubbles).toHaveText(["Hello", "From the other tab"]);
  await expect(other.bubbles).toHaveText(["From the other tab"]);
  await expect(other.panel.getByText("Sending…")).toBeHidden();
  await expect(other.input).toHaveValue("");
  expect((await api.conversations(site.key)).map(({ id }) => id)).toEqual([conversation.id]);

  await visitor.push("set", "user:token", [null]);
  await other.connected();
  await expect(other.bubbles).toHaveCount(0);
});

test("a user's forgotten tab does not take the next person's thread when it reconnects", async ({
  visitor,
  site,
  newTab,
  network,
  proxied,
}) => {
  await visitor.goto(proxied);
  await visitor.push("set", "user:token", [tokenFor(site, "a")]);
  await visitor.converse("From A");
  network.cut();
  await expect(visitor.status).toHaveText("Reconnecting…");
  const next = await newTab();
  await next.goto();
  await next.push("set", "user:token", [null]);
  const conversation = await next.converse("From a stranger");
  network.restore();
  await visitor.page.evaluate(() => dispatchEvent(new Event("online")));

  await visitor.connected();
  expect((await conversation.get()).visitor.user).toBeNull();
  await expect(visitor.bubbles).toHaveText(["From A"]);
});

for (const [state, isLoaded] of [
  ["has only the first script", false],
  ["has fetched the chat", true],
]) {
  test(`a user's idle tab that ${state} takes nothing from a chat that begins in another`, async ({
    visitor,
    page,
    site,
    newTab,
  }) => {
    let release = () => {};
    const released = new Promise((resolve) => {
      release = resolve;
    });
    await page.route("**/chat.js*", (route) => released.then(() => route.continue()));
    await signInAtLoad(page, tokenFor(site, "a"));
    await visitor.goto();
    if (isLoaded) {
      release();
      await visitor.launcher.hover();
      await visitor.status.waitFor({ state: "attached" });
    }
    const next = await newTab();
    await next.goto();
    const conversation = await next.converse("From a stranger");
    await next.input.fill("Their draft");
    release();
    await visitor.launcher.click();

    await visitor.connected();
    expect((await conversation.get()).visitor.user).toBeNull();
    await expect(visitor.input).toHaveValue("");
    await expect(next.input).toHaveValue("Their draft");
    await expect(next.bubbles).toHaveText(["From a stranger"]);
  });
}

test("a page that names its user late begins no anonymous conversation", async ({ visitor, page, site, api }) => {
  await visitor.goto();
  await visitor.push("set", "user:token", [tokenFor(site, "a")]);
  const conversation = await visitor.converse("Mine");
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await visitor.reload();
  await expect(visitor.input).toBeVisible();
  await visitor.push("do", "event:send", ["seen", {}]);
  await page.clock.runFor(400);
  await visitor.push("set", "user:token", [tokenFor(site, "a")]);

  await expect(visitor.bubbles).toHaveText(["Mine"]);
  await expect.poll(async () => (await conversation.entries()).at(-1).event?.name).toBe("seen");
  expect(visitor.sent("hello").map(({ user_token }) => Boolean(user_token))).toEqual([true, true]);
  expect(await api.conversations(site.key)).toHaveLength(1);
});

test("a thread written under a refused token is that user's alone, and theirs once a token verifies", async ({
  visitor,
  site,
}) => {
  const loadAs = async (jwt) => {
    await visitor.reload();
    await visitor.push("set", "user:token", [jwt]);
    await visitor.connected();
  };
  const refused = (sub) => signUserToken("not the secret", { sub });
  await visitor.goto();
  await visitor.push("set", "user:token", [refused("a")]);
  const conversation = await visitor.converse("From A");

  for (const [n, jwt] of [null, refused("b"), tokenFor(site, "c")].entries()) {
    await loadAs(jwt);
    await visitor.converse(`Line ${n}`);
    await expect(visitor.bubbles.first()).not.toHaveText("From A");
  }
  await loadAs(refused("a"));
  await expect(visitor.bubbles).toHaveText(["From A"]);
  await visitor.push("set", "user:token", [tokenFor(site, "a")]);
  await expect.poll(async () => (await conversation.get()).visitor.user?.id).toBe("a");
  await expect(visitor.bubbles).toHaveText(["From A"]);
});

test("a wrong signature verifies nobody, and the chat works anonymously", async ({ visitor }) => {
  await visitor.goto();
  await visitor.push("set", "user:token", [signUserToken("not the secret", { sub: "a" })]);
  const conversation = await visitor.converse();

  expect((await conversation.get()).visitor.user).toBeNull();
  expect(visitor.warnings).toEqual([expect.stringContaining("user:token was refused")]);
});

test("an expired JWT fires token:expired, and a fresh one sends what was waiting", async ({
  visitor,
  page,
  site,
  api,
}) => {
  await visitor.goto();
  await page.evaluate(() => pagehand.push(["on", "token:expired", () => Object.assign(window, { expired: true })]));
  await visitor.push("set", "user:token", [tokenFor(site, "a", { exp: 1_000_000_000 })]);
  await visitor.launcher.click();
  await visitor.type("Waiting");
  await page.waitForFunction(() => window.expired);
  await expect(visitor.status).toContainText("expired");

  await visitor.push("set", "user:token", [tokenFor(site, "a")]);
  const conversation = await api.join(site.key, "Waiting");
  await visitor.push("set", "user:token", [tokenFor(site, "a", { name: "Renewed" })]);
  await visitor.type("Same socket");
  await expect.poll(() => conversation.messages()).toEqual(["Waiting", "Same socket"]);
  expect((await conversation.get()).visitor.user.id).toBe("a");
  expect(visitor.sockets).toHaveLength(2);
});

for (const [change, command] of Object.entries({
  "a reset": () => ["do", "session:reset"],
  "a change of user": (site) => ["set", "user:token", [tokenFor(site, "b")]],
})) {
  test(`nothing of a slow handler reaches the conversation after ${change}`, async ({ visitor, page, site }) => {
    await visitor.goto();
    await visitor.push("set", "user:token", [tokenFor(site, "a")]);
    await visitor.declareCounters();
    const before = await visitor.converse("Before");
    const call = before.call("slow", {}, { timeout_s: 300 });
    await expect.poll(() => visitor.runs()).toBe(1);

    await visitor.push(...command(site));
    expect((await call).error.code).toBe("page_closed");
    expect(await page.evaluate(() => signal.aborted)).toBe(true);
    const after = await visitor.converse("After");
    await page.evaluate(() => finish("A's secret"));

    expect((await after.call("count")).status).toBe("ok");
    expect(await after.calls()).toHaveLength(1);
    await expect(visitor.bubbles).toHaveText(["After"]);
    expect(JSON.stringify(visitor.sent("result"))).not.toContain("secret");
  });
}

test("a reset forgets the visitor in every tab, even one that is offline", async ({
  visitor,
  newTab,
  network,
  proxied,
}) => {
  await visitor.goto();
  await visitor.converse("Private");
  const [online, offline] = [await newTab(), await newTab()];
  await online.goto();
  await offline.goto(proxied);
  for (const tab of [online, offline]) {
    await tab.launcher.click();
    await expect(tab.bubbles).toHaveCount(1);
  }
  network.cut();
  await visitor.push("do", "session:reset");

  for (const tab of [visitor, online, offline]) {
    await expect(tab.bubbles).toHaveCount(0);
    await expect(tab.panel).toBeHidden();
    await expect.poll(() => tab.stored()).toEqual({});
  }
});

test("a reset pushed before the page connects still revokes the token", async ({ visitor, page, host, newTab }) => {
  await visitor.goto();
  await visitor.converse("Private");
  const copied = await page.evaluate(() => ({ ...localStorage }));
  // A copy of the token in another browser, where no storage or channel tells it of the reset.
  const copy = await newTab(await page.context().browser().newPage());
  await copy.page.addInitScript((copied) => Object.assign(localStorage, copied), copied);
  await copy.goto();
  await expect(copy.bubbles).toHaveCount(1);

  await page.addInitScript(() => {
    window.$connect = [["do", "session:reset"]];
  });
  await visitor.goto(host.url);
  await expect(copy.bubbles).toHaveCount(0);
  await expect(visitor.panel).toBeHidden();
  expect(await visitor.stored()).toEqual({});
  await copy.page.close();
});

test("a blocked visitor's calls end and they cannot write, until they are unblocked", async ({
  visitor,
  page,
  api,
}) => {
  await visitor.goto();
  await visitor.declareCounters();
  const conversation = await visitor.converse("Hello");
  const { id } = (await conversation.get()).visitor;
  const block = (blocked) => api.request("PUT", `/visitors/${id}/blocked`, { blocked });
  const call = conversation.call("slow", {}, { timeout_s: 300 });
  await expect.poll(() => visitor.runs()).toBe(1);

  await block(true);
  expect((await call).status).toBe("interrupted");
  await expect(visitor.status).toHaveText("The chat is unavailable.");
  await expect(visitor.input).toBeHidden();
  expect(await page.evaluate(() => signal.aborted)).toBe(true);
  await visitor.reload();
  await expect(visitor.status).toHaveText("The chat is unavailable.");
  await visitor.push("do", "message:send", ["Still here"]);
  await expect(page.getByText("Not sent.")).toBeVisible();
  expect(visitor.sockets).toHaveLength(2);
  expect(visitor.warnings).toEqual([]);

  await block(false);
  await visitor.reload();
  await visitor.type("Sorry");
  await expect.poll(() => conversation.messages()).toEqual(["Hello", "Sorry"]);
});

test("an erased visitor's thread and token leave the browser, and they can start anew", async ({ visitor, api }) => {
  await visitor.goto();
  const before = await visitor.converse("Forget me");
  await api.request("DELETE", `/visitors/${(await before.get()).visitor.id}`);

  await expect(visitor.bubbles).toHaveCount(0);
  expect(await visitor.stored()).toEqual({});
  await visitor.converse("Hello again");
  await expect(visitor.bubbles).toHaveText(["Hello again"]);
});

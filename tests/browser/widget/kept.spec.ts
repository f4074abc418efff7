// What a visitor has typed outlasts whatever interrupts them, and stays theirs.

import { Smtp } from "../mail/smtp";
import { Api } from "../support/api";
import { htmlPage, snippet } from "../support/host";
import { Tap } from "../support/tap";
import { expect, signUserToken, test, Visitor } from "../support/visitor";

const tokenFor = (site, sub) => signUserToken(site.identity_secret, { sub });
const signIn = (visitor, site, sub) => visitor.push("set", "user:token", [tokenFor(site, sub)]);
/** A page that names its user before the widget loads. */
const pageOf = (host, embed, site, sub) =>
  host.serve(
    `/${sub}`,
    htmlPage(`<script>$connect = [["set", "user:token", ["${tokenFor(site, sub)}"]]]</script>${embed}`),
  );
const attach = (visitor, name) =>
  visitor.panel.locator("[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from("Paid") });
const fileNames = async (conversation) =>
  (await conversation.entries()).flatMap(({ attachments }) => attachments.map(({ name }) => name));
const keptKeys = async (visitor) => Object.keys(await visitor.stored()).filter((key) => key.includes(":kept:"));
const storedFiles = (page, site) =>
  page.evaluate(async (name) => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    if (!(await indexedDB.databases()).some((database) => database.name === name)) return 0;
    const database = await result(indexedDB.open(name));
    return result(database.transaction("files").objectStore("files").count()).finally(() => database.close());
  }, `pagehand:${site.key}`);

test("a first message written without a server outlasts its tab, and two tabs send it once", async ({
  visitor,
  newTab,
  network,
  proxied,
  api,
  site,
}) => {
  await visitor.goto(proxied);
  await visitor.launcher.click();
  await visitor.connected();
  network.cut();
  await visitor.type("Written offline");
  await visitor.input.fill("Half a thou");
  const tabs = [await newTab(), await newTab()];
  await visitor.page.close();

  await Promise.all(tabs.map((tab) => tab.goto()));
  const conversation = await api.join(site.key, "Written offline");
  for (const tab of tabs) {
    await tab.launcher.click();
    await expect(tab.bubbles).toHaveText(["Written offline"]);
    await expect(tab.input).toHaveValue("Half a thou");
  }
  await tabs[0].type("Half a thought");
  await expect(tabs[1].input).toHaveValue("");
  await expect(tabs[1].bubbles).toHaveText(["Written offline", "Half a thought"]);
  expect(await conversation.messages()).toEqual(["Written offline", "Half a thought"]);
  await expect.poll(() => keptKeys(tabs[0])).toEqual([]);
});

test("a user's draft and unsent message wait for a late token, and nobody else sees or sends them", async ({
  visitor,
  network,
  proxied,
  site,
}) => {
  await visitor.goto(proxied);
  await signIn(visitor, site, "a");
  const conversation = await visitor.converse("Hello");
  network.cut();
  await visitor.type("Unsent");
  await visitor.input.fill("A's draft");

  await visitor.goto();
  for (const sub of [undefined, "b"]) {
    await visitor.push("set", "user:token", [sub ? tokenFor(site, sub) : null]);
    await visitor.connected();
    await expect(visitor.input).toHaveValue("");
    await expect(visitor.bubbles).toHaveCount(0);
  }
  expect(visitor.sent("message").map(({ text }) => text)).toEqual(["Hello"]);

  await visitor.reload();
  await signIn(visitor, site, "a");
  await expect(visitor.input).toHaveValue("A's draft");
  await expect.poll(() => conversation.messages()).toEqual(["Hello", "Unsent"]);
  await visitor.push("do", "session:reset");
  expect(await visitor.stored()).toEqual({});
});

test("a draft, an unsent message and their files come through a sign-in with a page load", async ({
  visitor,
  page,
  network,
  proxied,
  host,
  embed,
  site,
}) => {
  await visitor.goto(proxied);
  const conversation = await visitor.converse("Hello");
  await attach(visitor, "uploaded.txt");
  await expect(visitor.panel.locator(".uploads")).toContainText("1 kB");
  network.cut();
  await visitor.type("Unsent");
  await attach(visitor, "offline.txt");
  await visitor.input.fill("Draft");
  await expect.poll(() => storedFiles(page, site)).toBe(2);

  await visitor.goto(pageOf(host, embed, site, "a"));
  await expect(visitor.input).toHaveValue("Draft");
  await visitor.input.press("Enter");
  await expect.poll(() => conversation.messages()).toEqual(["Hello", "Unsent", "Draft"]);
  expect(await fileNames(conversation)).toEqual(["uploaded.txt", "offline.txt"]);
  expect((await conversation.get()).visitor.user.id).toBe("a");
  await expect.poll(() => storedFiles(page, site)).toBe(0);
});

test("a message that waits for its upload is sent by the next page", async ({ visitor, page, site }) => {
  await visitor.goto();
  const conversation = await visitor.converse("Hello");
  await page.route("**/widget/attachments?*", () => {}, { times: 1 });
  await Promise.all([page.waitForRequest(/attachments/), attach(visitor, "slow.txt")]);
  await visitor.type("With a file");
  await expect.poll(() => storedFiles(page, site)).toBe(1);

  await visitor.reload();
  await expect.poll(() => conversation.messages()).toEqual(["Hello", "With a file"]);
  expect(await fileNames(conversation)).toEqual(["slow.txt"]);
  await expect(visitor.input).toHaveValue("");
});

test("a failure shows beside a closed chat, and an upload over its limit says when to try again", async ({
  visitor,
  page,
}) => {
  const tap = await Tap.on(page);
  await visitor.goto();
  await visitor.converse("Hello");
  const headers = { "retry-after": "7200", "access-control-expose-headers": "retry-after" };
  const upload = new Promise((resolve) => page.route("**/widget/attachments?*", resolve));
  await attach(visitor, "big.txt");
  await visitor.type("With a file");
  await visitor.push("do", "chat:close");
  await (await upload).fulfill({ status: 429, headers, json: { detail: "Too many." } });
  const preview = page.locator("pagehand-widget .preview");
  await expect(preview).toContainText(/Not sent\. big\.txt is over the limit for now.*\d:\d\d/);
  await preview.getByRole("button", { name: "Dismiss" }).click();

  tap.hold("accepted", "entries");
  await visitor.push("do", "message:send", ["Refused"]);
  await expect.poll(() => tap.received.filter(({ type }) => type === "accepted")).toHaveLength(2);
  tap.deliver({ type: "problem", code: "invalid", message: "No.", client_id: tap.latest("accepted").client_id });
  await expect(preview).toContainText("Not sent. Refused");
  await visitor.launcher.click();
  await expect(visitor.input).toHaveValue("With a file");
  await visitor.panel.getByRole("button", { name: "Dismiss" }).click();
  await expect(visitor.bubbles).toHaveText(["Hello"]);
});

test("an address is kept through a reload, a lost network and the end of the offer", async ({
  page,
  host,
  startServer,
}) => {
  const smtp = await new Smtp().start();
  page.on("close", () => smtp.stop());
  const server = await startServer({ PAGEHAND_SMTP_URL: smtp.url, PAGEHAND_MAIL_FROM: "chat@shop.example" });
  const api = new Api(server.url, (await server.addMember()).token);
  const { key } = await server.addSite();
  const visitor = new Visitor(page, api, key, host.serve("/", htmlPage(snippet(server.url, key))));
  const field = page.getByLabel("Get our reply by e-mail");
  await visitor.goto();
  const conversation = await visitor.converse("Anyone there?");
  await field.fill("ann@exam");
  await conversation.say("Here after all.");
  await expect(visitor.bubbles).toHaveCount(2);
  await visitor.reload();
  await expect(field).toHaveValue("ann@exam");

  await visitor.connected();
  await page.context().setOffline(true);
  await expect(visitor.status).toHaveText("You are offline.");
  await field.fill("ann@example.com");
  await field.press("Enter");
  await expect(page.getByText("Sending…")).toBeVisible();
  await page.goto("about:blank");
  await page.context().setOffline(false);
  await visitor.goto();
  await expect(page.getByText("Replies that you miss go to ann@example.com.")).toBeVisible();
  await expect.poll(() => keptKeys(visitor)).toEqual([]);
});

test("what the last release kept in a tab is not lost to a deploy", async ({ visitor, page, api, site }) => {
  const unsent = [{ type: "message", client_id: "old", text: "From before", attachments: [] }];
  await visitor.goto();
  await page.evaluate(
    ([key, state]) => sessionStorage.setItem(key, state),
    [`pagehand:${site.key}:tab`, JSON.stringify({ open: true, draft: "Half a thou", files: [], unsent })],
  );
  await visitor.reload();
  await api.join(site.key, "From before");
  await expect(visitor.input).toHaveValue("Half a thou");
});

test("what nobody came back for in a week is deleted, and not sent", async ({ visitor, page, network, proxied }) => {
  await visitor.goto(proxied);
  const conversation = await visitor.converse("Hello");
  network.cut();
  await visitor.type("Stale");
  await page.clock.install({ time: Date.now() + 8 * 86_400_000 });
  await visitor.goto();
  await visitor.type("Fresh");
  await expect.poll(() => conversation.messages()).toEqual(["Hello", "Fresh"]);
  await expect.poll(() => keptKeys(visitor)).toEqual([]);
});

// Whatever a member sends goes once, in order, and says so when it does not.

import type { Page, Route } from "@playwright/test";
import { expectAccessible } from "../support/accessibility";
import { button, composer, expect, live, pick, reply, rows, test, thread } from "./fixtures";

const elsewhere = (page: Page) => page.getByRole("region", { name: "What did not go through" });
const row = (page: Page, id: string) => rows(page).and(page.locator(`[href="/inbox/${id}"]`));
const loseAnswer = (route: Route) => route.fetch().then(() => route.abort());
const stored = (page: Page) => page.evaluate(() => JSON.stringify(localStorage));
const item = { properties: { item: { type: "string" } } };

/** Holds back the requests that match, until the function that it returns is called. */
async function holdBack(page: Page, pattern: string) {
  let release: () => void;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(pattern, (route) => released.then(() => route.continue()).catch(() => {}));
  return release;
}

test("a double click, a held key and a lost answer each make one call", async ({ page, chat }) => {
  const { visitor, conversation } = chat;
  await visitor.declare({ name: "add_to_cart", parameters: item });
  const form = await pick(page, "add_to_cart");
  const succeeded = thread(page).locator(".call[data-status=ok]");
  await form.getByLabel("item").fill("double");
  await button(form, "Run").click();
  await expect(succeeded).toHaveCount(1);
  await expect(button(form, "Run")).toBeEnabled();
  // However slow the second half of a double click is.
  await button(form, "Run").dispatchEvent("click", { detail: 2 });

  await form.getByLabel("item").fill("held");
  await page.keyboard.down("Enter");
  await expect(succeeded).toHaveCount(2);
  await expect(button(form, "Run")).toBeEnabled();
  for (let repeat = 0; repeat < 5; repeat++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");

  await page.route("**/calls", loseAnswer, { times: 1 });
  await form.getByLabel("item").fill("lost");
  await button(form, "Run").dblclick();
  await expect(form).toContainText("May have run");
  await expect(form).toContainText("Succeeded");
  expect(await visitor.received()).toEqual([{ item: "double" }, { item: "held" }, { item: "lost" }]);

  await button(page, "Leave").dblclick({ delay: 100 });
  await expect(button(page, "Join")).toBeEnabled();
  expect((await conversation.entries()).at(-1).event).toEqual({ type: "left" });
  expect(await conversation.calls()).toHaveLength(3);
});

test("a reply that is stuck shows everywhere, holds up only its own conversation, and goes once", async ({
  page,
  context,
  api,
  site,
  newVisitor,
  chat: { conversation },
}) => {
  await (await newVisitor()).say("Me too");
  const other = await api.join(site.key, "Me too");
  const messages = `**/${conversation.id}/messages`;
  await context.route(messages, (route) => route.abort());
  await reply(page, "First");
  await reply(page, "Second");
  await button(page, "Resolve").click();
  await expect(page.getByRole("alert")).toHaveText(/Reply not sent yet.*cannot be reached/);
  await expectAccessible(page);

  await row(page, other.id).click();
  await expect(row(page, conversation.id)).toContainText("Reply not sent yet");
  await reply(page, "Not held up");
  await expect.poll(() => other.messages()).toEqual(["Me too", "Not held up"]);
  await page.getByRole("link", { name: "Audit", exact: true }).click();
  await page.reload();
  await expect(elsewhere(page)).toContainText("Reply not sent yet");
  await expectAccessible(page);
  expect((await conversation.get()).status).toBe("open");

  const tab = await context.newPage();
  await tab.goto(page.url());
  await expect(elsewhere(tab)).toContainText("Reply not sent yet");
  await page.close({ runBeforeUnload: true });
  // Taking the last route away lets through whatever it still holds, so the answer must be lost by then.
  await new Promise((lost) => context.route(messages, (route) => loseAnswer(route).then(lost), { times: 1 }));
  expect(await conversation.messages()).toEqual(["Hello", "First"]);
  await context.unroute(messages);
  await expect.poll(async () => (await conversation.get()).status).toBe("resolved");
  expect(await conversation.messages()).toEqual(["Hello", "First", "Second"]);
  await expect(elsewhere(tab)).toHaveCount(0);
});

test("editing a reply that arrived unconfirmed sends no second one, and signing out asks first", async ({
  page,
  chat: { conversation },
}) => {
  await page.route("**/entries?*", (route) => route.abort());
  await page.route("**/messages", loseAnswer);
  await reply(page, "Helo");
  await button(page, "Edit").click();
  await page.unroute("**/messages");
  await reply(page, "Hello again");
  await expect(page.getByRole("alert")).toContainText("had already arrived");
  await page.unroute("**/entries?*");
  await expect(thread(page)).toContainText("Helo");
  await expect(page.getByText("Hello again", { exact: true })).toBeVisible();
  expect(await conversation.messages()).toEqual(["Hello", "Helo"]);

  await button(page, "Account menu").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByRole("dialog")).toContainText("has not gone through");
});

test("a request that hangs is given up and sent again", async ({ page, chat: { conversation } }) => {
  await page.clock.install();
  await page.reload();
  await page.route("**/messages", () => {}, { times: 1 });
  const hung = page.waitForRequest("**/messages");
  await reply(page, "Anyone there?");
  await hung;
  await page.clock.fastForward(10_000);
  await expect(thread(page)).toContainText("Anyone there?");
  expect(await conversation.messages()).toEqual(["Hello", "Anyone there?"]);
});

test("a call that could not go in time waits to be asked again, and so does what followed it", async ({
  page,
  chat: { visitor, conversation },
}) => {
  await visitor.declare({ name: "refund" });
  await visitor.declare({ name: "charge", parameters: item, sensitive: true });
  await page.clock.install();
  await page.reload();
  await page.route("**/calls", (route) => route.abort());
  const form = await pick(page, "refund");
  await button(form, "Run").click();
  await reply(page, "It is refunded");
  await expect(form).toContainText("Trying again");
  await page.clock.fastForward(31_000);
  await expect(form).toContainText("goes only if you ask again");
  await page.unroute("**/calls");
  await page.reload();
  await expect(page.getByRole("alert").filter({ hasText: "Reply not sent." })).toContainText("before it did not");
  expect(await conversation.calls()).toEqual([]);

  await button(form, "Retry").click();
  await expect(thread(page)).toContainText(/Succeeded.*It is refunded/);
  expect(await visitor.received()).toHaveLength(1);

  await page.route("**/calls", (route) => route.abort());
  const secret = await pick(page, "charge");
  await secret.getByLabel("item").fill("4111-secret");
  await button(secret, "Run").click();
  await expect(secret).toContainText("Trying again");
  expect(await stored(page)).not.toContain("4111-secret");
  await page.reload();
  await expect(secret).toContainText("arguments are not kept");
  await expect(button(secret, "Retry")).toHaveCount(0);
});

test("resolving can be undone, reopened, and never buries what the visitor has just written", async ({
  page,
  chat: { visitor, conversation },
}) => {
  const { waiting_since } = await conversation.get();
  await row(page, conversation.id).click();
  await page.keyboard.press("Shift+E");
  await button(page, "Undo").click();
  await expect(button(page, "Leave")).toBeVisible();
  expect(await conversation.get()).toMatchObject({ status: "open", waiting_since });

  await button(page, "Resolve").dblclick({ delay: 100 });
  await expect(button(page, "Reopen")).toBeEnabled();
  expect((await conversation.get()).status).toBe("resolved");
  await button(page, "Reopen").click();
  await expect(button(page, "Leave")).toBeVisible();

  const release = await holdBack(page, "**/resolve?*");
  await button(page, "Resolve").click();
  await visitor.say("Wait, one more thing");
  await expect(thread(page)).toContainText("one more thing");
  release();
  await expect(page.getByRole("alert")).toHaveText(/Not resolved.*The visitor has written again/);
  await button(page, "Dismiss").click();

  await page.route("**/messages", (route) => route.abort());
  await reply(page, "Goodbey");
  await button(page, "Resolve").click();
  await button(page, "Edit").click();
  await expect(page.getByRole("alert")).toHaveText(/Not resolved.*before it did not go through/);
  await button(page, "Retry").click();
  await expect(button(page, "Reopen")).toBeVisible();
});

test("a reply waits for its file, and a file that a reload cut off is not left out in silence", async ({
  page,
  chat: { conversation },
}) => {
  const attach = (name: string) =>
    page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from("A label") });
  const release = await holdBack(page, "**/attachments?*");
  await attach("label.txt");
  await page.getByRole("link", { name: "Audit", exact: true }).click();
  await page.goBack();
  await reply(page, "Here it is");
  await expect(page.getByText("Waiting for the upload…")).toBeVisible();
  release();
  await expect(thread(page)).toContainText(/Here it is.*label\.txt/);

  await holdBack(page, "**/attachments?*");
  await attach("second.txt");
  await reply(page, "And another");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("second.txt was not attached");
  await button(page, "Edit").click();
  await expect(composer(page)).toHaveValue("And another");
  await expect(button(page, "Send")).toBeDisabled();
  await button(page, "Remove second.txt").click();
  await expect(button(page, "Send")).toBeEnabled();
  expect(await conversation.messages()).toEqual(["Hello", "Here it is"]);
});

test("calls that wait for approval hold up nothing, and each form keeps its input and its call", async ({
  page,
  api,
  site,
  newMember,
  chat: { visitor, conversation },
}) => {
  test.slow();
  const { page: approver, id } = await newMember("Member Two");
  // A browser has six connections to a server.
  const names = ["one", "two", "three", "four", "five", "six"];
  for (const name of names) {
    await api.request("PUT", `/sites/${site.key}/policies`, { name, policy: { approvers: [id] } });
    await visitor.declare({ name, parameters: item });
    const form = await pick(page, name);
    await form.getByLabel("item").fill(`for ${name}`);
    await button(form, "Run").click();
    await expect(form).toContainText("Waiting for Member Two");
  }
  await reply(page, "One moment");
  await expect(visitor.thread).toContainText("One moment");

  await page.reload();
  await live(page);
  const form = await pick(page, "one");
  await expect(form.getByLabel("item")).toHaveValue("for one");
  await expect(form).toContainText("Waiting for Member Two");
  await form.getByLabel("item").press("Enter");
  await page.getByRole("link", { name: "Audit", exact: true }).click();

  await approver.getByRole("link", { name: "Approve one?" }).click();
  const deny = button(thread(approver).locator(".call").first(), "Deny");
  await expect(deny).toBeInViewport();
  await approver.route("**/approval", loseAnswer, { times: 1 });
  await deny.click();
  await expect(elsewhere(page)).toContainText("one: Did not run");
  await elsewhere(page).getByRole("link").click();
  await expect(thread(page).getByText("Denied by Member Two")).toBeInViewport();
  await expect(elsewhere(page)).toHaveCount(0);
  await expect(approver.getByRole("alert")).toHaveCount(0);
  expect(await conversation.calls()).toHaveLength(6);
});

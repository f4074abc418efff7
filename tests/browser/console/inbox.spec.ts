import { signUserToken } from "../support/visitor";
import { button, expect, pick, reply, rows, sidebar, test, thread } from "./fixtures";

test("the list follows new conversations, and joining, leaving and resolving", async ({ newMember, newVisitor }) => {
  const { page } = await newMember("Member One");
  const [first, second] = [await newVisitor(), await newVisitor()];
  await first.say("I was first");
  await second.say("I was second");
  await expect(rows(page)).toHaveText([/I was first/, /I was second/]);
  await page.getByLabel("Order").selectOption("Latest activity first");
  await expect(rows(page)).toHaveText([/I was second/, /I was first/]);
  await first.say("First again");
  await expect(rows(page)).toHaveText([/First again.*2 unread/, /I was second.*1 unread/]);
  await expect(rows(page).getByLabel("Waiting for an answer")).toHaveCount(2);

  await rows(page).first().click();
  await expect(rows(page).first()).not.toContainText("unread");
  await first.declare({ name: "ping" });
  const form = await pick(page, "ping");
  await button(form, "Join and run").click();
  await expect(thread(page)).toContainText(/Member One joined.*Succeeded/);
  expect(await first.received()).toEqual([{}]);
  await expect(button(form, "Run")).toBeEnabled();
  await button(page, "Leave").click();
  await expect(thread(page)).toContainText("Member One left");
  await expect(button(form, "Join and run")).toBeEnabled();

  await button(page, "Resolve").click();
  await expect(rows(page).filter({ hasText: "First again" })).toHaveCount(0);
  await button(page, "Resolved").click();
  await expect(rows(page).first()).toContainText("First again");
  await reply(page, "One more thing");
  await expect(button(page, "Leave")).toBeVisible();
  await expect(first.thread).toContainText("One more thing");
});

test("the sidebar follows the visitor's page, functions and presence", async ({ page, chat: { visitor } }) => {
  await expect(sidebar(page)).toContainText("Online");
  await expect(sidebar(page)).toContainText("No functions");
  await visitor.page.evaluate(() => history.pushState(null, "", "/checkout?card=secret"));
  await expect(sidebar(page)).toContainText("/checkout");
  await expect(sidebar(page)).not.toContainText("secret");

  await visitor.declare({ name: "for_ai", callers: ["ai"] });
  await expect(button(await pick(page, "for_ai"), "Run")).toHaveAccessibleDescription(/does not let members/);

  await visitor.declare({ name: "find", parameters: { properties: { text: { type: "string" } } } });
  const form = await pick(page, "find");
  await form.getByLabel("text").fill("half typed");
  await visitor.page.goto("about:blank");
  await expect(sidebar(page).getByText("Offline", { exact: true })).toBeVisible();
  await expect(sidebar(page)).not.toContainText("for_ai");
  await expect(button(form, "Run")).toBeDisabled();
  await expect(form.getByLabel("text")).toHaveValue("half typed");
});

test("the sidebar tells signed details from claimed ones, and links a user's conversations", async ({
  page,
  open,
  newVisitor,
  site,
  api,
}) => {
  const token = signUserToken(site.identity_secret, { sub: "user-7", name: "Signed Name", data: { plan: "gold" } });
  const visitor = await newVisitor();
  await visitor.push("set", "user:token", [token]);
  await visitor.push("set", "user:data", [{ name: "Claimed Name" }]);
  await visitor.say("Hello");
  await open(`/inbox/${(await api.join(site.key, "Hello")).id}`);

  const details = (name: string) => page.getByRole("group", { name, exact: true });
  await expect(details("Verified details")).toContainText(/user-7.*Signed Name.*gold/);
  await expect(details("Unverified details")).toContainText("Claimed Name");
  await expect(details("Verified details")).not.toContainText("Claimed Name");
  await expect(page.getByRole("heading", { name: "Signed Name" })).toBeVisible();

  const otherDevice = await newVisitor();
  await otherDevice.say("Before signing in");
  await otherDevice.push("set", "user:token", [token]);
  await sidebar(page).getByRole("link", { name: "Before signing in" }).click();
  await expect(thread(page)).toContainText("A reply here is sent there");
  await expect(thread(page)).not.toContainText("Hello");
  await expect(page.getByText("Your reply goes to the visitor's current conversation.")).toBeVisible();
});

test("typing shows both ways, and a note never reaches the visitor", async ({ page, chat: { visitor } }) => {
  await visitor.composer.pressSequentially("Wait");
  await expect(page.getByText(/is typing…/)).toBeVisible();

  await button(page, "Note").click();
  await page.getByRole("textbox", { name: "Private note" }).fill("Refund if asked");
  await page.keyboard.press("Enter");
  await expect(thread(page)).toContainText(/Private note.*Refund if asked/);
  await expect(visitor.page.getByText("Demo Admin is typing")).toHaveCount(0);

  await button(page, "Reply").click();
  await page.keyboard.type("On it");
  await expect(visitor.page.getByText("Demo Admin is typing")).toBeAttached();
  await page.keyboard.press("Enter");
  await expect(visitor.thread).toContainText("On it");
  await expect(visitor.thread).not.toContainText("Refund");
});

test("the Enter that ends an IME composition sends nothing", async ({ page, chat: { conversation } }) => {
  const composer = page.getByRole("textbox", { name: "Reply" });
  await composer.fill("にほん");
  await composer.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await composer.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await composer.press("Shift+Enter");
  await page.keyboard.insertText("日本");
  await composer.press("Enter");
  await expect.poll(() => conversation.messages()).toEqual(["Hello", "にほん\n日本"]);
});

test("each conversation keeps its own draft, and a note stays a note", async ({ page, chat, newVisitor }) => {
  await button(page, "Note").click();
  await page.keyboard.type("Private thought");
  await (await newVisitor()).say("Another visitor");
  await page.getByLabel("Order").selectOption("Latest activity first");
  await page.getByRole("link", { name: /Another visitor/ }).click();
  await expect(rows(page).filter({ hasText: "Draft: Private thought" })).toBeVisible();
  await expect(page.getByRole("textbox", { name: "Reply" })).toHaveValue("");

  await page.goBack();
  await page.reload();
  await expect(page.getByRole("textbox", { name: "Private note" })).toHaveValue("Private thought");
  expect(await chat.conversation.messages()).toEqual(["Hello"]);

  await page.getByRole("textbox", { name: "Private note" }).pressSequentially("!");
  await page.keyboard.press("Escape");
  await page.keyboard.press("r");
  await page.keyboard.press("ControlOrMeta+z");
  await page.keyboard.type("For the visitor\n");
  await expect.poll(() => chat.conversation.messages()).toEqual(["Hello", "For the visitor"]);
  await button(page, "Note").click();
  await expect(page.getByRole("textbox", { name: "Private note" })).toHaveValue(/Private thought/);
});

test("a long thread opens whole and at its end, and does not move under a reader", async ({
  page,
  chat: { conversation },
}) => {
  for (let batch = 0; batch < 21; batch++) {
    await Promise.all(Array.from({ length: 10 }, (_, index) => conversation.say(`Line ${batch}.${index}`)));
  }
  await conversation.say("The end");
  await page.reload();
  await expect(thread(page).getByText("The end")).toBeInViewport();
  await expect(thread(page).getByText(/^Line /)).toHaveCount(210);

  await thread(page).getByText("Hello").scrollIntoViewIfNeeded();
  await expect(button(page, "Latest")).toBeVisible();
  await conversation.say("Later still");
  await expect(thread(page).getByText("Later still")).toBeAttached();
  await expect(thread(page).getByText("Hello")).toBeInViewport();
  await button(page, "Latest").click();
  await expect(thread(page).getByText("Later still")).toBeInViewport();
});

test("an unknown conversation is an error beside a working list", async ({ page, open }) => {
  await open("/inbox/con_unknown");
  await expect(page.getByRole("alert")).toContainText(/conversation/i);
  await expect(page.getByRole("heading", { name: "Inbox" })).toBeVisible();
});

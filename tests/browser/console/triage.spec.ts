import { expectAccessible } from "../support/accessibility";
import { button, choose, command, composer, expect, list, rows, sidebar, test, thread } from "./fixtures";

test("a conversation is taken, answered with a function, snoozed and resolved without the mouse", async ({
  newMember,
  newVisitor,
}) => {
  test.slow();
  const { page } = await newMember("Member One");
  const { keyboard } = page;
  const visitor = await newVisitor();
  const parameters = { properties: { id: { type: "string" }, gift: { type: "boolean" } }, required: ["id", "gift"] };
  await visitor.declare({ name: "get_order", parameters });
  await visitor.say("Hello");
  await expect(rows(page)).toHaveCount(1);

  await keyboard.press("j");
  await expect(sidebar(page)).toContainText("get_order");
  await keyboard.press("ControlOrMeta+k");
  await expectAccessible(page);
  await choose(page, "order", "get_order");
  await expect(sidebar(page).getByRole("textbox")).toBeFocused();
  await expect(button(page, "Join"), "picking a function does not join").toBeVisible();
  await keyboard.type("A1042");
  await keyboard.press("Tab");
  await keyboard.press("Space");
  await keyboard.press("ControlOrMeta+Enter");
  await expect(thread(page)).toContainText(/Member One joined.*Succeeded/);
  expect(await visitor.received()).toEqual([{ id: "A1042", gift: true }]);

  await keyboard.press("Escape");
  await keyboard.press("r");
  await keyboard.type("Each letter is just text\n");
  await expect(visitor.thread).toContainText("Each letter is just text");
  await keyboard.press("Escape");

  await keyboard.press("a");
  await choose(page, "Nobody");
  await expect(button(list(page), "Unassigned 1")).toBeVisible();
  await keyboard.press("2");
  await expect(list(page)).toContainText("None is assigned to you.");
  await keyboard.press("Shift+A");
  await expect(rows(page)).toHaveCount(1);
  await expect(thread(page)).toContainText("Member One took the conversation");

  await keyboard.press("s");
  await choose(page, "Tomorrow");
  await expect(page.getByText(/Snoozed until .* 9:00/)).toBeVisible();
  await expect(rows(page)).toHaveCount(0);
  await command(page, "Show the snoozed");
  await expect(rows(page)).toHaveCount(1);
  await visitor.say("One more thing");
  await expect(rows(page)).toHaveCount(0);

  await keyboard.press("s");
  await choose(page, "Another time");
  await page.getByLabel("Until").fill("2020-01-01T09:00");
  await keyboard.press("Enter");
  await expect(page.getByRole("alert")).toHaveText("Choose a time in the future.");
  await page.getByLabel("Until").fill(`${new Date(Date.now() + 3 * 86_400_000).toJSON().slice(0, 10)}T14:30`);
  await keyboard.press("Enter");
  await expect(page.getByText(/Snoozed until .* 2:30/)).toBeVisible();
  await command(page, "End the snooze");
  await expect(thread(page)).toContainText("The snooze ended");

  await keyboard.press("Shift+E");
  await expect(visitor.thread).toContainText("Conversation resolved");
  await expect(visitor.thread).not.toContainText(/snooze|assign/i);

  await command(page, "Account");
  await page.getByLabel("Single-key shortcuts").press("Space");
  await command(page, "Inbox");
  await keyboard.press("/");
  await expect(page.getByRole("searchbox")).not.toBeFocused();
});

test("a search leads to the message that matched", async ({ page, site, chat: { conversation } }) => {
  const word = `Kettle${site.key.replace(/[^a-z]/gi, "")}`;
  await conversation.say(`The ${word} is AND stays "dented"`);
  await Promise.all(Array.from({ length: 40 }, (_, index) => conversation.say(`Line ${index}`)));
  await conversation.post("/resolve");

  await page.keyboard.press("/");
  await page.keyboard.insertText(`"DENTED (${word.toLowerCase()}* AND`);
  await expect(rows(page)).toHaveText([/is AND stays "dented"/]);
  await expect(rows(page).locator("mark", { hasText: word })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(thread(page).getByText("dented")).toBeInViewport();
  await expect(button(page, "Latest")).toBeVisible();

  await page.getByLabel("Search conversations").fill(`${word} unheard`);
  await expect(list(page)).toContainText("Nothing found");
});

test("members see who else has a conversation on their screen", async ({ page, newMember, chat }) => {
  const { page: other } = await newMember("Member Two");
  await rows(other).click();
  await expect(page.getByText("Member Two is also looking")).toBeVisible();
  await expect(other.getByText("Demo Admin is also looking")).toBeVisible();
  await composer(other).fill("I could");
  await expect(page.getByText("Member Two is typing…")).toBeVisible();

  await other.getByRole("link", { name: "Audit" }).click();
  await expect(page.getByText("also looking")).toHaveCount(0);
  expect(await chat.conversation.messages()).toEqual(["Hello"]);
});

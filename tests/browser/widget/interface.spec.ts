import { expectAccessible } from "../support/accessibility";
import { Tap } from "../support/tap";
import { expect, test } from "../support/visitor";

const assistant = { kind: "ai", name: "Assistant" };

test("a visitor and a member talk, and their text stays text", async ({ visitor, page }) => {
  await visitor.goto();
  const conversation = await visitor.converse("<b>Hello</b> **there**");
  await conversation.say("<img src=x> **Hi**");
  await visitor.input.pressSequentially("One");
  await visitor.input.press("Shift+Enter");
  await visitor.input.pressSequentially("two");
  await page.getByRole("button", { name: "Send" }).click();

  await expect(visitor.bubbles).toHaveText(["<b>Hello</b> **there**", "<img src=x> **Hi**", "One\ntwo"]);
  await expect(page.getByRole("log")).toContainText("Demo Admin joined");
  await expect(visitor.input).toBeFocused();
  await expect(visitor.input).toHaveValue("");
  expect(visitor.sent("typing").length).toBeGreaterThan(0);
  expect(visitor.sent("typing").length).toBeLessThan(7);
});

test("an empty or overlong message is not sent, and nothing typed is lost", async ({ visitor, page }) => {
  await visitor.goto();
  await visitor.launcher.click();
  await visitor.type("  ");
  await visitor.type("x".repeat(10_001));
  await expect(page.getByText("up to 10,000 characters")).toBeVisible();
  await expect(visitor.input).toHaveValue("x".repeat(10_001));

  await visitor.type("😀".repeat(10_000));
  await expect(page.getByRole("log")).toContainText("😀😀");
  await expect(visitor.bubbles).toHaveCount(1);
});

test("Enter during an IME composition sends nothing, and the next one does", async ({ visitor, page, context }) => {
  await visitor.goto();
  await visitor.launcher.click();
  await expect(visitor.input).toBeFocused();
  const devtools = await context.newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
  await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Escape", windowsVirtualKeyCode: 27 });
  await devtools.send("Input.insertText", { text: "日本" });
  // Safari ends the composition first, and then sends this.
  await devtools.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await expect(visitor.input).toHaveValue("日本");
  await expect(visitor.bubbles).toHaveCount(0);

  await page.keyboard.press("Enter");
  await expect(visitor.bubbles).toHaveText(["日本"]);
});

test("the keyboard alone opens, writes and closes, and the focus comes back", async ({ visitor, page }) => {
  await visitor.goto();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.type("Hello\n");
  await expect(page.getByRole("log")).toContainText("Hello");
  await page.keyboard.press("Escape");

  await expect(visitor.panel).toBeHidden();
  await expect(visitor.launcher).toBeFocused();
});

test("the chat stays open or closed across a page load, and takes no focus", async ({ visitor }) => {
  await visitor.goto();
  await visitor.converse("Hello");
  await visitor.reload();
  await expect(visitor.panel).toContainText("Hello");
  await expect(visitor.input).not.toBeFocused();

  await visitor.panel.getByRole("button", { name: "Close chat" }).click();
  await visitor.reload();
  await visitor.connected();
  await expect(visitor.panel).toBeHidden();
});

test("a new conversation keeps the resolved one on screen, and counts its own unread", async ({ visitor, page }) => {
  const tap = await Tap.on(page);
  await visitor.goto();
  const conversation = await visitor.converse("First");
  await conversation.say("Answer");
  await conversation.post("/resolve");
  await expect(page.getByText("Conversation resolved")).toBeVisible();
  await visitor.push("do", "chat:close");
  // The server begins a new one only a day after resolving.
  tap.deliverEntry({ seq: 1, author: assistant, text: "Next day" }, { conversation: "con_next", revision: 1 });

  await expect(visitor.bubbles).toHaveText(["First", "Answer", "Next day"]);
  await expect(visitor.launcher).toHaveText("1");
});

test("typing shows for a while, and a streamed reply gives way to its message", async ({ visitor, page }) => {
  const tap = await Tap.on(page);
  await page.clock.install();
  await visitor.goto();
  await visitor.converse("Hello");
  await expect(page.getByText("Demo Admin joined")).toBeVisible();
  tap.deliver({ type: "typing", author: assistant });
  await expect(page.getByText("Assistant is typing")).toBeVisible();
  await page.clock.fastForward(5_000);
  await expect(page.getByText("Assistant is typing")).toBeHidden();

  for (const [text, shown] of [
    ["Wrong start", ["Hello", "Wrong start"]],
    ["", ["Hello"]],
    ["You have **two**", ["Hello", "You have two"]],
  ]) {
    tap.deliver({ type: "partial", author: assistant, text });
    await expect(visitor.bubbles).toHaveText(shown);
  }
  await expect(page.getByRole("log")).not.toContainText("You have");
  tap.deliverEntry({ seq: 100, author: assistant, text: "You have **two** mugs." });
  await expect(visitor.bubbles).toHaveText(["Hello", "You have two mugs."]);
});

test("an address in a message is a link, and the text around it stays as typed", async ({ visitor }) => {
  const text = "See https://example.com/a_b_c?x=*1*2, (https://example.com/b) https://example.com/c。次 javascript:x";
  await visitor.goto();
  await (await visitor.converse()).say(text);

  await expect(visitor.bubbles.last()).toHaveText(text);
  expect(await visitor.panel.getByRole("link").evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    "https://example.com/a_b_c?x=*1*2",
    "https://example.com/b",
    "https://example.com/c",
  ]);
});

test("a reply to a closed chat shows beside the launcher, until it is dismissed or read", async ({ visitor, page }) => {
  const preview = page.locator("pagehand-widget .preview");
  await visitor.goto();
  const conversation = await visitor.converse();
  await visitor.push("do", "chat:close");
  await conversation.say("One");
  await expect(preview).toContainText(/Demo Admin.*One/);
  await preview.getByRole("button", { name: "Dismiss" }).click();
  await expect(preview).toBeHidden();
  await expect(visitor.launcher).toBeFocused();

  await conversation.say("Two");
  await expect(preview).toBeVisible();
  await visitor.reload();
  await expect(visitor.launcher).toHaveText("2");
  await expect(preview).toBeHidden();

  await conversation.say("Three");
  await preview.click();
  await expect(visitor.input).toBeFocused();
  await visitor.push("do", "chat:close");
  await expect(preview).toBeHidden();
});

test("the thread follows new messages, unless the visitor has scrolled up", async ({ visitor, page }) => {
  await visitor.goto();
  const conversation = await visitor.converse("First");
  await conversation.say("Line\n".repeat(60));
  await conversation.say("Latest");
  await expect(page.getByText("Latest")).toBeInViewport();

  await page.getByText("First").scrollIntoViewIfNeeded();
  await expect(page.getByText("First")).toBeInViewport();
  await conversation.say("Later still");
  await expect(visitor.bubbles).toHaveCount(4);
  await expect(page.getByText("First")).toBeInViewport();
  await visitor.type("Mine");
  await expect(page.getByText("Mine")).toBeInViewport();
});

for (const [colorScheme, color] of [
  ["light", "#ffee00"],
  ["light", "#777777"],
  ["dark", "#101060"],
]) {
  test(`in ${colorScheme} mode and ${color}, the site's look applies and passes axe`, async ({
    visitor,
    page,
    api,
    site,
  }) => {
    const appearance = { title: "Kiln <help>", color, greeting: "Ask us anything." };
    await api.request("PATCH", `/sites/${site.key}`, { appearance });
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 1280, height: 900 });
    await visitor.goto();
    await page.evaluate(() => {
      pagehand.defineFunction({ name: "works", description: "d" }, () => ({ items: [{ name: "Mug" }], total: 24 }));
      pagehand.defineFunction({ name: "fails", description: "d" }, () => Promise.reject(new Error("Out of stock")));
      pagehand.defineFunction({ name: "hangs", description: "d" }, () => new Promise(() => {}));
    });
    const conversation = await visitor.converse();
    await expect(page.getByRole("dialog", { name: "Kiln <help>" })).toContainText("Ask us anything.");
    const channels = color.match(/\w\w/g).map((hex) => Number.parseInt(hex, 16));
    await expect(visitor.launcher).toHaveCSS("background-color", `rgb(${channels.join(", ")})`);
    await expect(visitor.panel).toHaveCSS("color", colorScheme === "dark" ? "rgb(236, 238, 242)" : "rgb(23, 26, 33)");
    await Promise.all([conversation.call("works"), conversation.call("fails")]);
    await conversation.call("hangs", {}, { timeout_s: 1 });
    await expect(visitor.cards.last()).toContainText("May have run");
    await expectAccessible(page);

    await visitor.push("do", "chat:close");
    await conversation.say("Hi");
    await expect(visitor.launcher).toHaveText("1");
    await expectAccessible(page);
  });
}

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 667 }, isMobile: true, hasTouch: true });

  test("the latest message and the input stay above the keyboard", async ({ visitor, page }) => {
    await visitor.goto();
    const conversation = await visitor.converse("x".repeat(100));
    await conversation.say("Line\n".repeat(40));
    await conversation.say("Latest");
    await expect.poll(() => visitor.panel.boundingBox()).toEqual({ x: 0, y: 0, width: 375, height: 667 });

    // Turned on its side, the lines wrap anew.
    await page.setViewportSize({ width: 667, height: 375 });
    await expect(page.getByText("Latest")).toBeInViewport({ ratio: 1 });

    // Android shrinks the page.
    await page.setViewportSize({ width: 375, height: 340 });
    await expect(page.getByText("Latest")).toBeInViewport({ ratio: 1 });
    await expect(visitor.input).toBeInViewport({ ratio: 1 });

    // iOS keeps the page's size, and moves a smaller visual viewport over it.
    await page.setViewportSize({ width: 375, height: 667 });
    await page.evaluate(() => {
      Object.defineProperties(visualViewport, { height: { value: 300 }, offsetTop: { value: 100 } });
      visualViewport.dispatchEvent(new Event("resize"));
    });
    await expect.poll(() => visitor.panel.boundingBox()).toEqual({ x: 0, y: 100, width: 375, height: 300 });
    await expect(page.getByText("Latest")).toBeInViewport({ ratio: 1 });
    await expect(visitor.input).toBeInViewport({ ratio: 1 });
  });

  test("the chat opens without the keyboard, and keeps Tab inside", async ({ visitor, page }) => {
    await visitor.goto();
    await visitor.launcher.tap();
    await expect(visitor.panel).toBeFocused();
    await expectAccessible(page);
    for (let presses = 0; presses < 6; presses++) await page.keyboard.press("Tab");
    await expect(page.getByRole("button", { name: "Close chat" })).toBeFocused();
    await page.keyboard.press("Shift+Tab");
    await expect(page.getByRole("button", { name: "Send" })).toBeFocused();
  });
});

import { expectAccessible } from "../support/accessibility";
import { button, expect, pick, run, sidebar, test, thread } from "./fixtures";

const PHONE = { width: 375, height: 667 };

for (const [name, colorScheme, viewport] of [
  ["light, on a desktop", "light", { width: 1440, height: 900 }],
  ["dark, on a phone", "dark", PHONE],
] as const) {
  test(`every page is accessible and fits its window: ${name}`, async ({
    page,
    open,
    site,
    api,
    chat: { visitor, conversation },
  }) => {
    test.slow();
    await visitor.declare({ name: "get_cart" }, { items: [{ name: "Mug", quantity: 2 }], word: "w".repeat(300) });
    await visitor.say("w".repeat(300));
    await expect.poll(() => conversation.functionNames()).toEqual(["get_cart"]);
    await conversation.call("get_cart");
    await conversation.post("/messages", { text: "A note", note: true });
    await api.post(`/sites/${site.key}/canned-replies`, { name: "thanks", text: "Thank you" });
    await api.post(`/sites/${site.key}/articles`, { title: "Returns", text: "Within 30 days." });
    const hours = { time_zone: "UTC", periods: [{ day: "monday", from: "09:00", to: "17:00" }] };
    await api.request("PUT", `/sites/${site.key}/hours`, { hours });
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);

    for (const [path, loaded] of [
      ["/inbox", "Visitor "],
      [`/inbox/${conversation.id}`, "Mug"],
      [`/audit?site=${site.key}`, "get_cart"],
      ["/settings/sites", "Test shop"],
      [`/sites/${site.key}`, "Get started"],
      ...Object.entries({
        install: "Copy",
        general: "Appearance",
        agent: "Instructions",
        hours: "Monday",
        replies: "Thank you",
        knowledge: "Returns",
        wording: "Fallback language",
        channels: "Reply-To address",
        privacy: "Days to keep",
        spending: "This month",
      }).map(([tab, loaded]) => [`/sites/${site.key}/${tab}`, loaded]),
      ["/settings/members", "(you)"],
      ["/settings/tokens", "Revoke"],
      ["/settings/account", "Current password"],
      ["/nowhere", "There is no page here"],
    ]) {
      await test.step(path, async () => {
        await open(path);
        await expect(page.getByRole("main").getByText(loaded).filter({ visible: true }).first()).toBeVisible();
        await expectAccessible(page);
        const spilling = await page
          .locator("html, main, .page, .thread-scroll, .sidebar")
          .evaluateAll((boxes) =>
            boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className || box.tagName),
          );
        expect(spilling).toEqual([]);
      });
    }
  });
}

test("a phone shows one pane at a time, and can run a function", async ({ page, chat: { visitor } }) => {
  await page.setViewportSize(PHONE);
  await visitor.declare({ name: "get_cart" });
  await expect(sidebar(page)).toBeHidden();
  await button(page, "Show the visitor and functions").click();
  await run(await pick(page, "get_cart"));
  await expectAccessible(page);
  await button(page, "Show the thread").click();
  await expect(thread(page).getByText("Succeeded")).toBeInViewport();
  await page.getByRole("link", { name: "Back to the inbox" }).click();
  await expect(page.getByRole("region", { name: "Conversations" })).toBeVisible();
});

test("a theme chosen by keyboard overrides the system's, and is remembered", async ({ page, open }) => {
  await open("/inbox");
  await button(page, "Account menu").press("Enter");
  await expectAccessible(page);
  await page.getByRole("menuitemradio", { name: "Dark" }).press("Enter");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});

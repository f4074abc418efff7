// What the inbox shows is true, and stays still for as long as a member is about to press it.

import type { Page } from "@playwright/test";
import { signUserToken } from "../support/visitor";
import { button, composer, expect, list, pick, reply, rows, test, thread } from "./fixtures";

test("a second call neither takes the place of the one pointed at, nor can be approved at once", async ({
  page,
  api,
  site,
  chat: { visitor, conversation },
}) => {
  const { member } = await api.get("/session");
  await api.request("PUT", `/sites/${site.key}/policies`, { name: "refund", policy: { approvers: [member.id] } });
  await visitor.declare({ name: "refund", parameters: { properties: { sum: { type: "integer" } } } });
  await expect.poll(() => conversation.functionNames()).toHaveLength(1);
  await Promise.all(Array.from({ length: 20 }, (_, index) => conversation.say(`Line ${index}`)));
  const ask = (sum: number) => conversation.call("refund", { sum }, { wait: false });
  const approve = button(thread(page), "Approve");

  await ask(5);
  await expect(approve).toBeEnabled();
  await approve.hover();
  // Presses each new Approve sooner than anyone could have read its card.
  await thread(page).evaluate((log) => {
    const known = new Set(log.querySelectorAll("button"));
    new MutationObserver(() => {
      for (const one of log.querySelectorAll("button")) {
        const until = performance.now() + 400;
        const press = () => performance.now() < until && one.click();
        if (one.textContent === "Approve" && !known.has(one)) setInterval(press, 20);
        known.add(one);
      }
    }).observe(log, { childList: true, subtree: true });
  });
  await ask(5000);
  await expect(approve).toHaveCount(2);
  await expect(approve.last()).toBeEnabled();
  await page.mouse.down();
  await page.mouse.up();
  await expect(thread(page)).toContainText("Succeeded");
  expect(await visitor.received()).toEqual([{ sum: 5 }]);

  await page.mouse.move(0, 0);
  await Promise.all(Array.from({ length: 30 }, (_, index) => conversation.say(`More ${index}`)));
  await expect(thread(page).getByText(/^More/)).toHaveCount(30);
  for (const _again of [false, true]) {
    await page.getByLabel("Entries").evaluate((entries) => entries.scrollTo(0, entries.scrollHeight));
    await expect(approve).not.toBeInViewport();
    await list(page).getByRole("link", { name: "Approve refund?" }).click();
    await expect(approve).toBeInViewport();
  }
});

test("each handed-off visitor shows their question, and J goes on from where an answered one stood", async ({
  api,
  site,
  newMember,
  newVisitor,
}) => {
  const nodes = [
    { id: "start", type: "start", on: "message" },
    { id: "known", type: "condition", if: "message == 'Hours?'" },
    { id: "say", type: "send_message", text: "Nine to five" },
    { id: "person", type: "handoff", text: "I have asked a member of the team." },
  ];
  const edges = [
    { from: "start", to: "known" },
    { from: "known", port: "true", to: "say" },
    { from: "known", port: "false", to: "person" },
  ];
  await api.publish(site.key, { version: 1, nodes, edges });
  const { page } = await newMember("Member One");
  for (const [question, answer] of [["First?"], ["Second?"], ["Third?"], ["Hours?", "Nine to five"]]) {
    const visitor = await newVisitor();
    await visitor.say(question);
    await expect(visitor.thread).toContainText(answer ?? "I have asked");
  }
  await expect(rows(page)).toHaveText([/First\?/, /Second\?/, /Third\?/, /Nine to five.*With the flow/]);
  await expect(list(page)).not.toContainText("AI");

  await page.keyboard.press("j");
  await reply(page, "Answered");
  await expect(rows(page).nth(2)).toContainText("Answered");
  await page.keyboard.press("Escape");
  await page.keyboard.press("j");
  await expect(thread(page)).toContainText("Second?");
  await page.keyboard.press("Shift+E");
  await expect(rows(page)).toHaveCount(3);
  await page.keyboard.press("j");
  await expect(thread(page)).toContainText("Third?");
});

test("a message stays unread while the functions cover the thread", async ({ page, chat }) => {
  await page.setViewportSize({ width: 1000, height: 700 });
  const selected = rows(page).and(page.locator("[aria-current]"));
  await expect(selected).not.toContainText("unread");
  await button(page, "Show the visitor and functions").click();
  await chat.visitor.say("Are you there?");
  await expect(page.getByText("Are you there?", { exact: true }).last()).toBeAttached();
  await chat.visitor.say("Hello?");
  await expect(selected).toContainText("2 unread");
  await expect(page.locator(".conversation-header")).toContainText("2 unread");
  await button(page, "Show the thread").click();
  await expect(selected).not.toContainText("unread");
});

test("a conversation that its visitor has left behind leads to their newer one", async ({
  page,
  open,
  api,
  site,
  server,
  newVisitor,
}) => {
  const visitor = await newVisitor();
  await visitor.push("set", "user:token", [signUserToken(site.identity_secret, { sub: "user-7" })]);
  await visitor.say("Last week");
  const old = await api.join(site.key, "Last week");
  await old.post("/resolve");
  await server.sql(`UPDATE conversations SET last_activity_at = 1 WHERE id = '${old.id}'`);
  await visitor.say("Today");
  await api.join(site.key, "Today");

  await open(`/inbox/${old.id}`);
  await expect(composer(page)).not.toBeEditable();
  await expect(button(page, "Reopen")).toHaveCount(0);
  await page.getByRole("link", { name: "Reply in their newer one" }).click();
  await expect(thread(page)).toContainText("Today");
  await expect(composer(page)).toBeEditable();
});

/** Does what Chrome's translation does to the page, now and whenever it changes. It puts each text in guillemets. */
function translate(page: Page) {
  return page.evaluate(() => {
    setInterval(() => {
      const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
      const texts: Text[] = [];
      while (walker.nextNode()) texts.push(walker.currentNode as Text);
      for (const text of texts) {
        if (!text.data.trim() || text.parentElement.closest("font, textarea, script")) continue;
        const font = document.createElement("font");
        font.append(Object.assign(document.createElement("font"), { textContent: `«${text.data}»` }));
        text.replaceWith(font);
      }
    }, 20);
  });
}

test("a console that the browser translates works, and its text stays current", async ({ page, chat: { visitor } }) => {
  await visitor.declare({ name: "ping" });
  await pick(page, "ping");
  await translate(page);
  await button(page, "«Leave»").click();
  await button(page, "«Join»").click();
  await expect(button(page, "«Leave»")).toBeVisible();
  await button(page, "«Run»").click();
  await expect(page.getByRole("form")).toContainText("«Succeeded»");
  await reply(page, "Bonjour");
  await expect(thread(page)).toContainText("«Bonjour»");
  await visitor.page.close();
  await expect(page.getByRole("complementary")).toContainText("«Offline»");
  await button(page, "«Resolve»").click();
  await button(page, "«Undo»").click();
  await expect(button(page, "«Resolve»")).toBeVisible();

  for (const link of await page.getByRole("navigation", { name: "Main" }).getByRole("link").all()) {
    await link.click();
    await expect(link).toHaveAttribute("aria-current");
    await expect(page.getByRole("main").getByRole("heading").first()).toContainText("«");
  }
});

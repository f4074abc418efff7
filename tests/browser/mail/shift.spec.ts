import type { Page } from "@playwright/test";
import { button, choose, command, composer, expect, list, reply, rows, thread } from "../console/fixtures";
import { giveAddress, test } from "./fixtures";
import { linkIn } from "./smtp";

const AI_WITH_HANDOFF = {
  version: 1,
  nodes: [
    { id: "start", type: "start", on: "message" },
    { id: "agent", type: "ai_agent", instructions: "Help the shop's visitors." },
    { id: "tools", type: "widget_tools" },
    { id: "person", type: "handoff_tool" },
  ],
  edges: [
    { from: "start", to: "agent" },
    { from: "tools", to: "agent", port: "extension" },
    { from: "person", to: "agent", port: "extension" },
  ],
};

async function show(page: Page, view: string) {
  await list(page).getByRole("group", { name: "View" }).getByRole("button", { name: view }).click();
}

async function take(page: Page, text: string) {
  await rows(page).filter({ hasText: text }).click();
  await expect(thread(page)).toContainText(text);
}

async function resolve(page: Page) {
  await command(page, "Resolve");
  await expect(thread(page)).toContainText("resolved the conversation");
}

test("a shift: two members, five visitors, an AI handoff and an answer by e-mail", async ({
  configure,
  model,
  newMember,
  newVisitor,
  smtp,
  api,
  site,
  host,
}) => {
  test.setTimeout(300_000);
  await configure(model.env);
  await api.request("PUT", `/sites/${site.key}/mail`, { return_url: `${host.url}/shop` });
  await api.post(`/sites/${site.key}/canned-replies`, { name: "shipping", text: "We ship within two days." });

  const leaver = await newVisitor();
  await test.step("before the shift, a visitor leaves an address", async () => {
    // The admin may have had a console open a moment ago.
    await api.request("PATCH", "/session", { away: true });
    await leaver.say("Do you repair teapots?");
    await expect(leaver.page.getByText("Our team is away.")).toBeVisible();
    await giveAddress(leaver, "teapot@example.com");
    await leaver.page.goto("about:blank");
  });

  const { page: one } = await newMember("Member One");
  const { page: two } = await newMember("Member Two");
  const [shopper, asker] = [await newVisitor(), await newVisitor()];

  await test.step("the queue is in the order of waiting", async () => {
    await shopper.declare({ name: "get_cart" }, { total: 42 });
    await shopper.say("My cart looks wrong");
    await asker.say("When do you ship?");
    await expect(rows(one)).toHaveText([/teapots/, /My cart/, /When do you ship/]);
    await expect(two).toHaveTitle("(3) Inbox · Pagehand");
  });

  await test.step("the visitor who left gets the answer by e-mail", async () => {
    await take(one, "Do you repair teapots?");
    await reply(one, "We do, for any of ours.");
    const mail = await smtp.arrival("teapot@example.com");
    expect(mail.text).toContain("Member One:\nWe do, for any of ours.");
    await resolve(one);
    await leaver.page.goto(linkIn(mail, "Return to the chat"));
    await leaver.page.getByRole("link", { name: "Open the chat on Test shop" }).click();
    await expect(leaver.thread).toContainText("We do, for any of ours.");
    await leaver.page.close();
  });

  await test.step("one member passes a visitor to the other, who runs a function", async () => {
    await take(one, "My cart looks wrong");
    await command(one, "Write a private note");
    await one.keyboard.type("Carts are yours today\n");
    await command(one, "Assign…");
    await choose(one, "Member Two");
    await show(two, "Mine");
    await expect(rows(two)).toHaveCount(1);
    await take(two, "My cart looks wrong");
    await expect(thread(two)).toContainText("Carts are yours today");
    await expect(one.getByText("Member Two is also looking")).toBeVisible();

    await command(two, "get_cart");
    await expect(button(two, "Join and run")).toBeFocused();
    await two.keyboard.press("Enter");
    await expect(thread(one).getByRole("cell", { name: "42" })).toBeVisible();
    await reply(two, "The total of 42 is right.");
    await expect(shopper.thread).toContainText("The total of 42 is right.");
    await expect(shopper.thread).not.toContainText("yours today");
    await resolve(two);
    await shopper.page.close();
  });

  await test.step("a canned reply answers the third", async () => {
    await show(one, "Unassigned");
    await expect(rows(one)).toHaveCount(1);
    await take(one, "When do you ship?");
    await composer(one).press("/");
    await choose(one, "shipping");
    await one.keyboard.press("Enter");
    await expect(asker.thread).toContainText("We ship within two days.");
    await resolve(one);
    await asker.page.close();
  });

  await api.publish(site.key, AI_WITH_HANDOFF);
  await test.step("the AI answers the fourth in plain sight, and troubles nobody", async () => {
    const visitor = await newVisitor();
    await visitor.declare({ name: "get_order" }, { status: "shipped" });
    await visitor.say("Where is my order?");
    await show(two, "Flow");
    await take(two, "Where is my order?");
    await expect(two).toHaveTitle("Inbox · Pagehand");

    (await model.next()).call("get_order");
    const answer = await model.next();
    await expect(thread(two).getByRole("cell", { name: "shipped" })).toBeVisible();
    answer.write("It is **on its way**");
    await expect(two.locator("[aria-busy] strong")).toHaveText("on its way");
    answer.write(", since Monday.");
    answer.end();
    await expect(thread(two)).toContainText("It is on its way, since Monday.");
    await expect(two.getByText("is writing…")).toHaveCount(0);
    await expect(visitor.thread).toContainText("since Monday");

    const [run] = (await api.get(`/sites/${site.key}/runs`)).items;
    await thread(two).getByRole("link", { name: "Trace" }).last().click();
    await expect(two).toHaveURL(new RegExp(`/runs/${run.id}$`));
    await expect(two.getByRole("heading", { name: "Run of version 1" })).toBeVisible();
    await two.goBack();
    await visitor.page.close();
  });

  await test.step("the AI hands the fifth to a person", async () => {
    const visitor = await newVisitor();
    await visitor.say("I want a refund");
    (await model.next()).call("handoff", { reason: "Wants money back" });
    await expect(one).toHaveTitle("(1) Inbox · Pagehand");
    await expect(rows(one)).toHaveCount(1);
    await rows(one).click();
    await expect(thread(one)).toContainText("handed the conversation to the team: Wants money back");
    await reply(one, "I have refunded it.");
    await expect(visitor.thread).toContainText("I have refunded it.");
    await resolve(one);
  });

  await test.step("nobody is left waiting", async () => {
    await show(two, "All");
    await expect(rows(two)).toHaveText([/since Monday.*With the flow/]);
    await button(list(two), "Resolved").click();
    await expect(rows(two)).toHaveCount(4);
    await expect(one).toHaveTitle("Inbox · Pagehand");
    expect(smtp.to("teapot@example.com")).toHaveLength(1);
  });
});

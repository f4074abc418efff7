import { expectAccessible } from "../support/accessibility";
import { Visitor } from "../support/visitor";
import { Editor } from "./editor";
import { expect, test } from "./fixtures";

test("an admin builds an AI agent with page tools, tries it on the storefront, sees why a call failed and publishes", async ({
  startDemo,
  model,
  page,
  context,
}) => {
  test.slow();
  const { demo, api, key } = await startDemo(model.env);
  // Publish would run them, on the model that this test plays.
  for (const { id } of (await api.get(`/sites/${key}/scenarios`)).items) {
    await api.request("DELETE", `/sites/${key}/scenarios/${id}`);
  }
  const editor = new Editor(page);
  await page.goto(demo.console);
  await page.getByRole("link", { name: "Site", exact: true }).click();
  await page.getByRole("link", { name: "Flow", exact: true }).click();

  await test.step("build it on an empty canvas", async () => {
    await editor.node("start").click();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.press("Delete");
    await editor.press("Start from scratch");
    await editor.press("Add node");
    await page.getByLabel("Search nodes").fill("model");
    await editor.press(/^AI agent/, editor.dialog);
    await editor.field("Instructions").fill("You help in a pottery shop.");
    await editor.press("Widget tools", editor.panel);
    await editor.field("Only those chosen here").check();
    await editor.field("Another function's name").fill("Get Order");
    await editor.press("Add", editor.panel);
    await expect(editor.node("widget_tools")).toContainText("no page of this site has been seen to declare");
    await expect.poll(() => editor.misdrawn()).toEqual({ looseWires: 0, swollenPorts: 0 });
  });

  await test.step("a test without a browser says so", async () => {
    await editor.press("Test run");
    await expect(editor.panel).toContainText("This chat has no browser");
    await editor.say("Where is my order?");
    const step = await model.next();
    expect(step.offered).toEqual([]);
    expect(step.body.messages[0].content).toMatch(/pottery shop.*no browser page/s);
    step.answer("I cannot see your page.");
    await expect(editor.panel.getByRole("log")).toContainText("I cannot see your page.");
    await expect.poll(() => editor.lit()).toEqual({ start: "ok", ai_agent: "ok" });
    await expect(editor.trace).toContainText("No tools were on offer.");
  });

  await editor.press("Test on my page");
  await expect(editor.field("Page address")).toHaveValue(new URL(demo.storefront).origin);
  const [tab] = await Promise.all([context.waitForEvent("page"), editor.press("Open my page")]);
  const tester = new Visitor(tab, api, key, demo.storefront);

  await test.step("the doctor has seen the page, and mends the name", async () => {
    await tester.connected();
    await page.bringToFront();
    await editor.node("widget_tools").dblclick();
    await editor.press("Use “get_order”");
    await expect(editor.panel.getByRole("checkbox", { name: "get_order" })).toBeChecked();
    await expect(editor.node("widget_tools").locator(".flow-node-issue")).toHaveCount(0);
    await editor.press("Test run");
  });

  await test.step("a call fails in the real page, and the trace says why", async () => {
    await tester.type("Where is order 1042?");
    let step = await model.next();
    expect(step.offered).toEqual(["get_order"]);
    step.call("get_order", { orderId: "1042" });
    step = await model.next();
    step.answer("I found no such order.");
    await expect(tester.bubbles.last()).toHaveText("I found no such order.");

    await expect.poll(() => editor.lit()).toEqual({ start: "ok", ai_agent: "ok", widget_tools: "failed" });
    const call = editor.trace.locator(".call");
    await expect(call).toContainText("Ran and failed");
    await expect(call).toContainText(/orderId\s*1042.*A1042/);
    await expectAccessible(page);
  });

  await test.step("an edit applies to that tab's next run", async () => {
    await editor.press("Edit node");
    await editor.field("Instructions").fill("You help in a pottery shop. Order numbers begin with A.");
    await editor.saved();
    await tester.type("Try again");
    const step = await model.next();
    expect(step.body.messages[0].content).toContain("begin with A");
    step.call("get_order", { orderId: "A1042" });
    (await model.next()).answer("It has shipped.");
    await expect.poll(() => editor.lit()).toEqual({ start: "ok", ai_agent: "ok", widget_tools: "ok" });
    expect(await api.conversations(key), "tests stay out of the inbox").toEqual([]);
  });

  await test.step("other tabs get it only once it is published", async () => {
    const shopper = new Visitor(await context.newPage(), api, key, demo.storefront);
    await shopper.goto();
    await shopper.launcher.click();
    await shopper.type("Hello");
    let step = await model.next();
    expect(step.body.messages[0].content).not.toContain("pottery");
    step.answer("Hello from version 1.");

    await editor.publish(2);
    await shopper.type("Where is A1042?");
    step = await model.next();
    expect(step.body.messages[0].content).toContain("begin with A");
    step.call("get_order", { orderId: "A1042" });
    (await model.next()).answer("It is on its way.");
    await expect(shopper.bubbles.last()).toHaveText("It is on its way.");
  });

  await test.step("the run opens in the same trace view", async () => {
    await page.getByRole("link", { name: "Runs" }).click();
    const runs = page.getByRole("table", { name: "Runs" }).getByRole("link");
    await expect(runs).toHaveCount(2);
    await expectAccessible(page);
    await runs.first().click();
    await expect(page.getByRole("heading", { name: "Run of version 2" })).toBeVisible();
    await expect.poll(() => editor.lit()).toEqual({ start: "ok", ai_agent: "ok", widget_tools: "ok" });
    await expect(editor.trace.locator(".call")).toContainText("Shipped");
    await expectAccessible(page);
    await page.getByRole("link", { name: "Conversation" }).click();
    await expect(page.getByRole("log")).toContainText("It is on its way.");
    await page.getByRole("log").getByRole("link", { name: "Trace" }).first().click();
    await expect(page.getByRole("heading", { name: "Run of version 1" })).toBeVisible();
    await expect(editor.node("person"), "it is drawn on the version that it ran").toBeVisible();
  });
});

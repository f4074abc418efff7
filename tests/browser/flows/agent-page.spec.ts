// The AI agent page, and the checklist that leads to it.

import { button, Visitor } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { htmlPage } from "../support/host";
import { Editor } from "./editor";
import { expect, test } from "./fixtures";

const part = (page, name: string) => page.getByRole("region", { name, exact: true });
const link = (within, name: string | RegExp) => within.getByRole("link", { name, exact: true });

function helpPage(title: string, text: string) {
  return `<!doctype html><html lang="en"><title>${title}</title>
<nav><a href="/help/">Help</a> <a href="/help/returns">Returns</a> <a href="/help/delivery">Delivery</a></nav>
<main><h1>${title}</h1><p>${text}</p></main><footer>Join our newsletter</footer></html>`;
}

test("with the console alone, a new user gets from nothing to a cited answer from their help centre", async ({
  page,
  context,
  startServer,
  host,
  model,
}) => {
  test.slow();
  host.serve("/help/", helpPage("Help", "Pick a topic from the menu to read how the pottery handles your order."));
  host.serve("/help/delivery", helpPage("Delivery", "Parcels leave the workshop on Tuesdays, and take two days."));
  const returns = host.serve(
    "/help/returns",
    helpPage("Returns", "You can return a mug within 45 days. Pack it in its box, and we refund the whole price."),
  );
  const server = await startServer({ PAGEHAND_ALLOW_NETWORK: "127.0.0.1" });
  const steps = page.getByRole("list", { name: "Steps" }).getByRole("img");
  const ticks = () => steps.evaluateAll((marks) => marks.map((mark) => mark.ariaLabel === "Done"));
  const trial = page.getByRole("complementary", { name: "Try it" });

  async function answerFromArticles() {
    (await model.next()).call("search_knowledge", { query: "return a mug" });
    const step = await model.next();
    expect(step.lastResult).toContain("within 45 days");
    expect(step.lastResult).not.toContain("newsletter");
    step.answer("You have 45 days.");
    return step;
  }

  await test.step("a new site opens on its checklist", async () => {
    await expect.poll(() => server.stdout).toMatch(/\/setup#\S+\n/);
    await page.goto(server.stdout.match(/http\S+\/setup#\S+/)[0]);
    await page.getByLabel("Name").fill("Support Lead");
    await page.getByLabel("E-mail address").fill("lead@example.com");
    await page.getByLabel("Password").fill("a long password");
    await button(page, "Create admin").click();
    await button(page, "Add site").click();
    await page.getByLabel("Name").fill("Pottery");
    await page.getByLabel("Allowed origins").fill(host.url);
    await button(page.getByRole("dialog"), "Add site").click();
    await button(page, "Done").click();
    await expect.poll(ticks).toEqual([false, false, false, false]);
    await expectAccessible(page);
    await link(page, "Set up the AI agent").click();
  });

  await test.step("without a model it can be neither tried nor published", async () => {
    await trial.getByLabel("Test message").fill("Can I return a mug?");
    await button(trial, "Send").click();
    await expect(trial.getByRole("alert")).toContainText("Choose a model first");
    await button(page, "Publish").click();
    await expect(page.getByRole("dialog")).toContainText("Choose a model first");
    await expect(button(page, "Publish now")).toHaveCount(0);
    await page.keyboard.press("Escape");
  });

  await test.step("a model, instructions and a help centre", async () => {
    await button(page, "Add model").click();
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Provider").selectOption("openai-compatible");
    await dialog.getByLabel("Address").fill(model.env.PAGEHAND_MODEL_URL);
    await dialog.getByLabel("Model name").fill("scripted");
    await button(dialog, "Add and check").click();
    const check = await model.next();
    check.call(check.offered[0], { order: "A1001" });
    await expect(part(page, "Model").getByRole("combobox", { name: "Model", exact: true })).toHaveValue(/./);
    await expect(trial.getByRole("alert")).toHaveCount(0);
    await page.getByLabel("How it should answer").fill("You help the customers of {{ site.name }}.");
    await page.getByLabel("When to hand off").fill("When something arrived broken.");
    await page.getByLabel("Help centre address").fill(`${host.url}/help/`);
    await button(page, "Add source").click();
    await expect(part(page, "Sources")).toContainText("3 articles");
  });

  await test.step("the trial answers from it", async () => {
    await button(trial, "Send").click();
    const step = await answerFromArticles();
    expect(step.body.messages[0].content).toContain("You help the customers of Pottery.");
    expect(step.tool("handoff").description).toBe("When something arrived broken.");
    await expect(link(trial, /Returns/)).toHaveAttribute("href", returns);
    await expectAccessible(page);
    await button(trial, "Show the trace").click();
    await expect(page.getByRole("dialog")).toContainText("search_knowledge");
    await page.keyboard.press("Escape");
    await new Editor(page).publish(1);
  });

  await test.step("a visitor gets the cited answer, and the checklist ticks itself", async () => {
    await link(page, "the snippet").click();
    await page.getByLabel("Point").check();
    const snippet = await page.getByRole("group", { name: "Snippet" }).locator("pre").textContent();
    await link(page, "Get started").click();
    await expect.poll(ticks).toEqual([false, false, false, true]);

    const visitor = new Visitor(await context.newPage());
    await visitor.page.goto(host.serve("/", htmlPage(snippet)));
    await expect.poll(ticks).toEqual([true, false, false, true]);
    await visitor.say("Can I return a mug?");
    const step = await answerFromArticles();
    expect(step.offered, "it may not use the page unless told so").toEqual(["search_knowledge", "handoff"]);
    await expect(visitor.thread).toContainText("You have 45 days.");
    await expect(link(visitor.thread, /Returns/)).toHaveAttribute("href", returns);

    await expect.poll(ticks).toEqual([true, true, true, true]);
    await link(page, "Site").click();
    await page.reload();
    await expect(part(page, "The snippet")).toBeVisible();
    await expect(link(page, "Get started")).toHaveCount(0);
  });
});

test("the page keeps what the editor added, and sends a flow that has outgrown it there", async ({
  page,
  open,
  api,
  site,
  chat: { visitor },
}) => {
  const path = `/sites/${site.key}`;
  const order = {
    id: "order",
    type: "http_tool",
    name: "find_order",
    description: "Finds an order.",
    url: "https://shop.example/orders",
  };
  const nodes = [
    { id: "start", type: "start", on: "message" },
    { id: "bot", type: "ai_agent", instructions: "Help.", max_steps: 3 },
    { id: "articles", type: "knowledge", passages: 7 },
    order,
  ].map((node, index) => ({ ...node, position: { x: 300 * index, y: 0 } }));
  const edges = [
    { from: "start", to: "bot" },
    { from: "articles", to: "bot", port: "extension" },
    { from: "order", to: "bot", port: "extension" },
  ];
  async function save(flow: object) {
    const { revision } = await api.get(`${path}/flow`);
    await api.request("PUT", `${path}/flow`, { flow: { version: 1, ...flow }, revision });
  }
  await visitor.declare({ name: "get_cart", readOnly: true });
  await visitor.declare({ name: "empty_cart" });

  await open(`${path}/agent`);
  await expect(page.getByLabel("How it should answer")).toHaveValue(/support assistant/);
  expect((await api.get(`${path}/flow`)).revision, "looking saves nothing").toBe(0);

  await save({ nodes, edges });
  await expect(part(page, "Tools on the server")).toContainText("find_order");
  await page.getByLabel("How it should answer").fill("Help {{ kindly");
  await expect(page.getByLabel("How it should answer")).toHaveAttribute("aria-invalid", "true");
  await page.getByLabel("How it should answer").fill("Help kindly.");
  await page.getByRole("switch", { name: "Answer from articles" }).uncheck();
  await page.getByRole("switch", { name: "Answer from articles" }).check();
  await page.getByRole("switch", { name: "Use the visitor's page" }).check();
  await page.getByRole("checkbox", { name: "empty_cart" }).uncheck();
  await new Editor(page).saved();
  const { flow, problems } = await api.get(`${path}/flow`);
  expect(problems).toEqual([]);
  expect(flow.nodes).toEqual([
    nodes[0],
    { ...nodes[1], instructions: "Help kindly." },
    nodes[3],
    { ...nodes[2], position: expect.anything() },
    expect.objectContaining({ type: "widget_tools", allowed_functions: ["get_cart"] }),
  ]);

  const [start, bot] = nodes;
  for (const [more, reason] of [
    [{ nodes: [...nodes, { ...bot, id: "second" }] }, "more than one AI agent"],
    [{ nodes: [{ ...start, on: "page_event" }, ...nodes.slice(1)] }, "does not go straight to an AI agent"],
    [{ edges: edges.slice(0, 2) }, "connected in a way"],
    [{ nodes: [...nodes, { id: "menu", type: "ask", text: "Which?" }] }, "cannot show: Ask."],
  ] as const) {
    await save({ nodes, edges, ...more });
    await expect(page.getByText(reason)).toBeVisible();
  }
  await link(page, "Open in the flow editor").click();
  await expect(new Editor(page).node("menu")).toBeVisible();

  await page.goBack();
  await expect(part(page, "Model")).toBeVisible();
  await button(page, "Start again with a simple AI agent").click();
  await button(page, "Replace the draft").click();
  await expect(page.getByLabel("How it should answer")).toHaveValue(/support assistant/);
});

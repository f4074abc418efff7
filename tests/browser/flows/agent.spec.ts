import { live } from "../console/fixtures";
import { htmlPage, snippet } from "../support/host";
import { expect, test } from "./fixtures";

test("a reply streams into the widget as Markdown, with no image or markup of the model's", async ({
  shop,
  model,
  host,
  page,
}) => {
  const { shopper } = await shop(model.env);
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  await shopper.type("What's in my cart?");
  (await model.next()).call("get_cart");

  const step = await model.next();
  expect(step.lastResult).toContain("Morning mug");
  const reply = shopper.bubbles.filter({ hasText: "You have" });
  step.write("You have **two** things:\n\n- Mugs\n");
  await expect(reply.locator("strong")).toHaveText("two");
  await expect(reply.getByRole("listitem")).toHaveText(["Mugs"]);

  step.write(`- A teapot\n\n![leak](${host.url}/leak.png) <img src="${host.url}/leak.png">`);
  step.end();
  await expect(reply.getByRole("listitem")).toHaveText(["Mugs", "A teapot"]);
  await shopper.reload();
  await shopper.push("do", "chat:open");
  await expect(reply).toHaveCount(1);
  await expect(reply.locator("img")).toHaveCount(0);
  expect(requested.filter((url) => url.includes("leak"))).toEqual([]);
});

test("the AI agent carries one task across three full page loads", async ({ shop, model, page }) => {
  const { api, shopper } = await shop(model.env);
  await shopper.type("Check my last order and my cart, then fill in my city.");

  let step = await model.next();
  const visits = [
    ["orders", "get_order", { orderId: "A1042" }, "Shipped"],
    ["cart", "get_cart", {}, "Round teapot"],
    ["checkout", "fill_field", { name: "city", value: "Oslo" }, "city"],
  ] as const;
  for (const [name, tool, args, result] of visits) {
    const before = step.tool("scroll_to");
    step.call("go_to", { page: name });
    step = await model.next();
    expect(step.lastResult).toContain(`/${name}.html`);
    expect(step.tool("scroll_to"), "each page declares its own sections").not.toEqual(before);
    step.call(tool, args);
    step = await model.next();
    expect(step.lastResult).toContain(result);
  }
  step.answer("All done.");

  await expect(shopper.bubbles.last()).toHaveText("All done.");
  await expect(page.getByLabel("City")).toHaveValue("Oslo");
  const calls = (await api.get("/calls")).items;
  expect(calls.map(({ status }) => status)).toEqual(Array(6).fill("ok"));
  expect(new Set(calls.map(({ run }) => run)).size).toBe(1);
});

test("the model is offered the page's functions as they stand at each step", async ({ shop, model, host, page }) => {
  const { demo, api, key, shopper } = await shop(model.env);
  await api.request("PATCH", `/sites/${key}`, { origins: [host.url] });
  const site = (path: string, script: string) =>
    host.serve(path, htmlPage(`${snippet(demo.url, key)}<script>${script}</script>`));
  site("/loaded", `flowWidget.defineFunction({ name: "on_loaded", description: "D" }, () => "from the new page")`);
  await shopper.goto(
    site(
      "/app",
      `const route = new AbortController();
       const define = (name, handler, signal) => flowWidget.defineFunction({ name, description: "D", handler, signal });
       define("on_first_route", () => {}, route.signal);
       define("load_page", () => location.assign("/loaded"));
       define("change_route", () => {
         history.pushState(null, "", "/second");
         route.abort();
         define("on_second_route", () => {});
       });`,
    ),
  );
  await shopper.launcher.click();
  await shopper.type("Go on");

  let step = await model.next();
  const offered = () => step.offered.filter((name) => name !== "handoff").sort();
  expect(offered()).toEqual(["change_route", "load_page", "on_first_route"]);
  step.call("change_route");
  step = await model.next();
  expect(offered()).toEqual(["change_route", "load_page", "on_second_route"]);
  step.call("load_page");
  step = await model.next();
  expect(offered()).toEqual(["on_loaded"]);
  step.call("on_loaded");
  step = await model.next();
  expect(step.lastResult).toContain("from the new page");
  await expect(page).toHaveURL(/loaded$/);
});

test("a member who joins silences a slow reply, and leaving hands back", async ({ shop, model }) => {
  const { api, key, shopper } = await shop(model.env);
  await shopper.type("Add a mug");
  const slow = await model.next();
  slow.write("Let me just");
  await expect(shopper.panel).toContainText("Let me just");

  const conversation = await api.join(key, "Add a mug");
  slow.write(" talk over you.");
  await slow.closed;
  slow.call("add_to_cart", { product: "mug" });
  await conversation.say("A person here.");
  await shopper.type("Thanks");
  await expect(shopper.bubbles).toContainText(["Add a mug", "A person here.", "Thanks"]);
  await expect(shopper.panel).not.toContainText("Let me just");
  await expect.poll(() => conversation.messages()).toContain("Thanks");

  await conversation.post("/leave");
  await shopper.type("Are you back?");
  const next = await model.next();
  expect(next.body.messages.at(-1).content).toContain("Are you back?");
  next.answer("I am.");
  await expect(shopper.bubbles.last()).toHaveText("I am.");
  expect(await conversation.messages()).toEqual(["Add a mug", "A person here.", "Thanks", "Are you back?", "I am."]);
  expect(await conversation.calls()).toEqual([]);
  expect((await conversation.get("/runs")).items.map(({ status }) => status)).toContain("stopped");
});

test("half a reply looks unfinished for as long as the model stalls", async ({ shop, model, page }) => {
  await page.clock.install();
  const { shopper } = await shop(model.env);
  await shopper.type("Can I return it?");
  const step = await model.next();
  step.write("You can return it");
  const ending = () =>
    shopper.bubbles
      .last()
      .locator("p")
      .evaluate((line) => getComputedStyle(line, "::after").content);
  await expect(shopper.bubbles.last()).toHaveText("You can return it");
  await page.clock.fastForward(10_000);
  await expect(shopper.panel.getByText("Assistant is typing")).toBeVisible();
  expect(await ending()).toBe('"…"');

  step.answer(" only unused.");
  await expect(shopper.panel.getByText("Assistant is typing")).toBeHidden();
  expect(await ending()).toBe("none");
});

test("the visitor is told that a call waits for approval, and then for them", async ({
  shop,
  model,
  page,
  context,
}) => {
  const { demo, api, key, shopper } = await shop(model.env);
  const approvers = (await api.get("/members")).items.map(({ id }) => id);
  await api.request("PUT", `/sites/${key}/policies`, { name: "get_cart", policy: { approvers, confirm: true } });
  const team = await context.newPage();
  await team.goto(demo.console);
  await shopper.type("What's in my cart?");
  const first = await model.next();
  await team.goto(new URL(`/inbox/${(await api.conversations(key))[0].id}`, demo.url).href);
  await live(team);
  await expect(team.getByRole("log")).toContainText("in my cart");
  first.call("get_order", { orderId: "A1042" });
  const step = await model.next();
  await expect(team.getByText("Assistant is typing…")).toBeVisible();

  step.call("get_cart");
  const activity = page.locator("pagehand-widget .typing");
  await expect(activity).toHaveText("Assistant is waiting for our team's approval");
  const approve = team.getByRole("log").getByRole("button", { name: "Approve" });
  await expect(approve).toBeVisible();
  expect(await team.getByText("Assistant is typing…").count()).toBe(0);
  await approve.click();
  await expect(shopper.panel.getByRole("group", { name: "Assistant asks for your permission" })).toBeVisible();
  await expect(activity).toHaveCount(0, { timeout: 1_000 });
});

test("a trace says that a function without parameters never got the model's arguments", async ({
  shop,
  model,
  page,
}) => {
  const { demo, api, key, shopper } = await shop(model.env);
  await page.evaluate(() => flowWidget.defineFunction({ name: "find", description: "D" }, ({ id } = {}) => id));
  await shopper.type("Find A7");
  (await model.next()).call("find", { id: "A7" });
  (await model.next()).answer("Nothing.");
  await expect(shopper.bubbles.last()).toHaveText("Nothing.");

  const [run] = (await api.get(`/sites/${key}/runs`)).items;
  await page.goto(demo.console);
  await expect(page.getByRole("link", { name: "Site", exact: true })).toBeVisible();
  await page.goto(new URL(`/runs/${run.id}`, demo.url).href);
  await expect(page.getByRole("region", { name: "Step" })).toContainText("These arguments were dropped");
});

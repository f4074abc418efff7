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
    expect(step.body.messages[0].content).toContain(`/${name}.html`);
    expect(step.tool("scroll_to"), "each page declares its own sections").not.toEqual(before);
    step.call(tool, args);
    step = await model.next();
    expect(step.lastResult).toContain(result);
  }
  step.write("All done.");
  step.end();

  await expect(shopper.bubbles.last()).toHaveText("All done.");
  await expect(page.getByLabel("City")).toHaveValue("Oslo");
  const calls = (await api.get("/calls")).items;
  expect(calls.map(({ status }) => status)).toEqual(Array(6).fill("ok"));
  expect(new Set(calls.map(({ run }) => run)).size).toBe(1);
});

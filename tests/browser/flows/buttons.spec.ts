import { expect, test } from "./fixtures";

test("without a model, the demo's buttons call the page and say how to add one", async ({ shop }) => {
  const { demo, api, shopper } = await shop();
  const press = (name: string) => shopper.panel.getByRole("button", { name, exact: true }).click();
  const said = (text: string | RegExp) => shopper.bubbles.filter({ hasText: text });
  await expect(said("--model PROVIDER:NAME")).toBeVisible();
  expect(demo.stdout).toContain("--model PROVIDER:NAME");

  await press("Show my cart");
  await expect(said("Your cart holds").getByRole("listitem")).toHaveText(["2 × Morning mug", "1 × Round teapot"]);
  await expect(said("Your cart holds").locator("strong")).toHaveText("$116.00");

  await press("Track an order");
  await expect(said("order's number")).toBeVisible();
  const typed = "[a](mailto:b@example.com) **c**";
  await shopper.type(typed);
  await expect(said("That did not work")).toContainText(typed, { ignoreCase: true });
  await expect(said("That did not work").locator("a, strong")).toHaveCount(0);

  await press("Track an order");
  await expect(shopper.panel.getByRole("button", { name: "A1042", exact: true })).toBeVisible();
  await demo.stop();
  await demo.start();
  await shopper.reload();
  await shopper.push("do", "chat:open");
  await press("A1042");
  await expect(said("Order A1042 is shipped.")).toBeVisible();

  await shopper.page.getByRole("link", { name: "Account" }).click();
  await expect(shopper.page).toHaveURL(/account/);
  await shopper.push("do", "chat:open");
  await press("Show my cart");
  await expect(said("This page does not offer that")).toBeVisible();

  await press("Talk to a person");
  await expect(said("I have passed this to a person")).toBeVisible();
  await expect(said("--model PROVIDER:NAME")).toHaveCount(1);
  const calls = (await api.get("/calls")).items.map(({ caller, name, status }) => `${caller} ${name} ${status}`);
  expect(calls).toEqual(["flow get_cart refused", "flow get_order ok", "flow get_order error", "flow get_cart ok"]);
});

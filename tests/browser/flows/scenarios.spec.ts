// The page of scenarios, and what Publish says of them.

import { button } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { expect, test } from "./fixtures";

test("the demo's scenarios pass, and Publish shows the one that a change breaks", async ({ page, startDemo }) => {
  const { demo, api, key } = await startDemo();
  await page.goto(demo.console);
  await expect(page).toHaveURL(`${demo.url}/inbox`);
  await page.goto(`${demo.url}/sites/${key}/scenarios`);
  await button(page, "Run all").click();
  await expect(page.getByRole("heading", { name: "4 of 4 passed" })).toBeVisible();

  const { flow, revision } = await api.get(`/sites/${key}/flow`);
  flow.nodes.find(({ id }) => id === "show_order").text = "We have order {{ order.orderId }}.";
  await api.request("PUT", `/sites/${key}/flow`, { flow, revision });
  await expect(page.getByText("Changed since")).toHaveCount(4);

  await page.getByRole("link", { name: "Flow", exact: true }).click();
  await button(page, "Publish").click();
  const scenarios = page.getByRole("dialog").getByRole("region", { name: "Scenarios" });
  await expect(scenarios).toContainText("The draft breaks 1 scenario. It passes 3 of 4, and version 1 passes 4.");
  await scenarios.getByRole("button", { name: "Tracks an order Live Passed Draft Failed" }).click();
  await expect(scenarios).toContainText("A reply contains “Order A1042 is shipped”.");
  await expect(scenarios).toContainText("We have order A1042.");
  await expectAccessible(page);
  await scenarios.getByRole("link", { name: "Open the trace" }).click();
  await expect(page.getByRole("list", { name: "Steps" })).toContainText("show_order");

  await page.goto(`${demo.url}/sites/${key}/scenarios`);
  await button(page, "Failed").click();
  await page.getByRole("button", { name: /^Tracks an order/ }).click();
  await page.reload();
  await expect(page.getByRole("region", { name: "Trace" })).toContainText("get_order");
  await expectAccessible(page);
  await button(page, "More for Tracks an order").click();
  await page.getByRole("menuitem", { name: "Run 5 times" }).click();
  await expect(page.getByText("Passed 0 of 5")).toBeVisible();
});

import { expectAccessible } from "../support/accessibility";
import { expect, test } from "../support/visitor";

test("each call is one line, which opens to its details and stays open as the call ends", async ({ visitor, page }) => {
  await visitor.goto();
  await visitor.declareCounters();
  await page.evaluate(() => {
    const handler = () => Array.from({ length: 60 }, (_, n) => `Order ${n}`);
    pagehand.defineFunction({ name: `list_${"all_".repeat(12)}orders`, description: "Lists.", handler });
  });
  const conversation = await visitor.converse("Where is my parcel?");
  const names = await conversation.functionNames();
  for (const name of ["count", "count", "count", "count", names[2]]) await conversation.call(name);
  const running = conversation.call("slow");
  await expect(visitor.cards).toHaveCount(6);
  for (const card of await visitor.cards.all()) expect((await card.boundingBox()).height).toBeLessThan(32);
  await expect(visitor.bubbles.first()).toBeInViewport();

  await visitor.cards.last().getByText("Running").click();
  await page.evaluate(() => finish("On its way"));
  await running;
  await expect(visitor.cards.last().getByText("On its way")).toBeVisible();

  const line = visitor.cards.nth(4).locator("summary");
  await line.press("Enter");
  await expect(visitor.cards.getByText("Order 0")).toBeInViewport();
  await expect(line).toBeInViewport();
  await expectAccessible(page);
});

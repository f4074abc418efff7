import { expectAccessible } from "../support/accessibility";
import { stop } from "../support/grant";
import { button, composer, expect } from "./fixtures";
import { choose, copyOf, glassOf, playerOf, seeTheirPage, test } from "./live-copy";
import { theirPage } from "./miniature";

test("a member watches, looks around, points and clicks, through a reload, until Stop", async ({ page, visit }) => {
  const { shop, conversation } = await visit(`
    <button onclick="document.querySelector('dialog').showModal()"><b>Pay</b></button> <a href="/next">Next</a>
    <dialog><button onclick="this.parentNode.close()">Not now</button></dialog>
    <canvas></canvas> <p data-pagehand-private>Balance</p> <p style="margin-block: 1500px">Returns</p>`);
  await seeTheirPage(page, shop);
  const copy = copyOf(page);
  const scrolled = () => copy.locator("html").evaluate(() => scrollY);
  await expect(copy.locator('[data-pagehand-label="Canvas"]')).toBeVisible();
  await choose(page, copy.locator('[data-pagehand-label="Private"]'));
  await expect(theirPage(page)).toContainText("The site keeps this part private.");

  await shop.setViewportSize({ width: 900, height: 600 });
  await expect(theirPage(page)).toContainText("900 × 600");
  await shop.mouse.move(30, 450);
  await expect(playerOf(page).locator("#pointer")).toHaveCSS("translate", "30px 450px");
  await shop.evaluate(() => scrollTo(0, 20));
  await expect.poll(scrolled).toBe(20);

  // What the member is typing stays theirs when a dialog opens.
  await button(await choose(page, copy.getByText("Pay")), "Click").click();
  await expect(theirPage(page)).toContainText('Clicked "Pay"');
  await shop.getByText("Not now").click();
  await expect(copy.locator("dialog")).toBeHidden();
  await composer(page).focus();
  await shop.evaluate(() => document.querySelector("dialog").showModal());
  await expect(copy.locator("dialog:modal")).toBeVisible();
  await page.keyboard.type("One moment");
  await expect(composer(page)).toHaveValue("One moment");
  await shop.getByText("Not now").click();
  await expect(copy.locator("dialog")).toBeHidden();

  // The member scrolls alone, and then brings the visitor there.
  await glassOf(page).hover();
  const { width } = await glassOf(page).boundingBox();
  await page.mouse.wheel(0, (1500 * 2 * width) / 900);
  await expect(button(page, "Back to what they see")).toBeVisible();
  await expect(shop.getByText("Returns")).not.toBeInViewport();
  const actions = await choose(page, copy.getByText("Returns"));
  await actions.getByLabel("Note").fill("It is here");
  await expectAccessible(page);
  await button(actions, "Point").click();
  await expect(shop.getByText("Returns")).toBeInViewport();
  await expect(button(page, "Back to what they see")).toBeHidden();

  await shop.getByRole("link", { name: "Next" }).click();
  await expect(copy.getByText("The next page")).toBeVisible();
  await page.reload();
  await expect(copy.getByText("The next page")).toBeVisible();
  await stop(shop);
  await expect(theirPage(page)).toContainText("The visitor pressed Stop");
  await expect(page.locator("iframe")).toHaveCount(0);
  const calls = (await conversation.calls()).map(({ name, status }) => `${name} ${status}`);
  expect(calls.sort()).toEqual(["click ok", "scroll_to ok", "share_page ok"]);
});

// What an admin makes of a conversation: a flow, and a scenario.

import type { Browser, Page } from "@playwright/test";
import { button, rows, Visitor } from "../console/fixtures";
import { choose, copyOf, seeTheirPage } from "../console/live-copy";
import { click, fill, theirPage } from "../console/miniature";
import { expectAccessible } from "../support/accessibility";
import { allow, promptOf } from "../support/grant";
import { expect, test } from "./fixtures";

async function writeOnAccountPage(browser: Browser, storefront: string, text: string) {
  const visitor = new Visitor(await browser.newPage());
  await visitor.page.goto(`${storefront}account.html`);
  await visitor.say(text);
  return visitor;
}

async function reuse(page: Page, name: string) {
  await button(page, "More actions").click();
  await page.getByRole("menuitem", { name }).click();
  return page.getByRole("dialog", { name });
}

test("what a member did for one visitor becomes a flow that does it for the next", async ({
  page,
  browser,
  startDemo,
}) => {
  const { demo, api, key } = await startDemo();
  const first = await writeOnAccountPage(browser, demo.storefront, "My address is now Storgata 1");
  await page.goto(demo.console);
  await rows(page).click();
  await seeTheirPage(page, first.page);
  await button(await choose(page, copyOf(page).getByRole("tab", { name: "Delivery" })), "Click").click();
  await expect(theirPage(page)).toContainText('Clicked "Delivery"');
  await button(page, "Outline").click();
  await click(page, "Change address", "button");
  await fill(page, "Street address", "textbox", "Storgata 1");
  await click(page, "Save address", "button");
  await first.page.close();

  const dialog = await reuse(page, "Make a flow from these calls");
  await expect(dialog).toContainText("Each visitor is asked: “What is the street address?”");
  await expect(dialog.getByLabel("Offer it when a visitor mentions")).toHaveValue("address");
  await expectAccessible(page);
  await button(dialog, "Add to the draft").click();
  await expect(page.getByText("The visitor mentions “address”")).toBeVisible();
  const { flow, revision } = await api.get(`/sites/${key}/flow`);
  expect(JSON.stringify(flow)).not.toContain("Storgata");
  await api.post(`/sites/${key}/flow/versions`, { revision });

  const second = await writeOnAccountPage(browser, demo.storefront, "Wrong address!");
  await button(second.page, "Yes").click();
  await expect(second.thread).toContainText("What is the street address?");
  await second.say("2 Kiln Yard");
  await allow(second.page);
  for (const press of ["Change address", "Save address"]) {
    await expect(promptOf(second.page)).toContainText(press);
    await allow(second.page);
  }
  await expect(second.thread).toContainText("That is done.");
  await expect(second.page.locator("address")).toContainText("2 Kiln Yard");
  await second.page.close();
});

test("a conversation is saved as a scenario, which a sheet and the form then change", async ({
  page,
  chat,
  api,
  site,
}) => {
  const saved = async () => (await api.get(`/sites/${site.key}/scenarios`)).items;
  await chat.visitor.declare({ name: "get_cart" }, { items: ["socks"] });
  await chat.visitor.say("What is in the cart of ann@shop.example?");
  await chat.conversation.call("get_cart");

  let dialog = await reuse(page, "Save as a scenario");
  await expect(dialog.getByLabel("Message 2", { exact: true })).toHaveValue(
    "What is in the cart of visitor1@example.com?",
  );
  await button(dialog, "Remove message 1").click();
  await dialog.getByLabel("Name", { exact: true }).fill("Cart");
  await dialog.locator("summary", { hasText: "get_cart" }).click();
  await dialog.getByLabel("Result", { exact: true }).fill("{ broken");
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText("The result of get_cart must be JSON");
  await expectAccessible(page);

  await page.reload();
  dialog = await reuse(page, "Save as a scenario");
  await dialog.locator("summary", { hasText: "{ broken" }).click();
  await dialog.getByLabel("Result", { exact: true }).fill('["hat"]');
  await button(dialog, "Save").click();
  await dialog.getByRole("link", { name: "See the scenarios" }).click();

  await button(page, "Import and export").click();
  await page.getByRole("menuitem", { name: "Import a file" }).click();
  const buffer = Buffer.from(
    "name;question;contains\nCart;What is in the cart of visitor1@example.com?;hat\n;Open today?;",
  );
  await page.getByLabel("A CSV of questions").setInputFiles({ name: "questions.csv", mimeType: "text/csv", buffer });
  await expect(page.getByRole("dialog")).toContainText("Updates a saved one");
  await button(page, "Import 2 scenarios").click();

  await button(page, "More for Cart").click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
  await page.getByLabel("It hands off to a person").selectOption("No");
  await button(page.getByRole("dialog"), "Save").click();
  await expect.poll(saved).toMatchObject([
    {
      conversation: chat.conversation.id,
      functions: [{ name: "get_cart", result: ["hat"] }],
      expect: { calls: [{ name: "get_cart" }], contains: ["hat"], handoff: false },
    },
    { name: "Open today?" },
  ]);
});

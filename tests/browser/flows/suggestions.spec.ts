// A member in the demo, with the model at their elbow.

import { button, command, composer, live, rows, thread, Visitor } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { allow, promptOf } from "../support/grant";
import { expect, test } from "./fixtures";

test("a member reads, fixes and answers a visitor's problem with suggestions", async ({
  page,
  browser,
  startDemo,
  model,
}) => {
  const { demo, api, key } = await startDemo(model.env);
  await api.request("DELETE", `/sites/${key}/flow/published`);
  const shop = await browser.newPage();
  await shop.goto(`${demo.storefront}account.html`);
  const visitor = new Visitor(shop);
  await visitor.say("Meine Zahlung ging nicht durch.");
  await page.goto(demo.console);
  await rows(page).filter({ hasText: "Zahlung" }).click();

  await thread(page).getByText("Meine Zahlung").hover();
  await button(page, "Translate into English").click();
  (await model.next()).answer("My payment failed.");
  await expect(thread(page)).toContainText("My payment failed.");
  await button(page, "Show original").click();
  await expect(thread(page)).toContainText("Meine Zahlung");

  // One press joins and runs, and the suggestion outlasts a reload.
  const card = page.getByRole("region", { name: "Suggestion" });
  await button(page, "Suggest").click();
  (await model.next()).call("read_page");
  (await model.next()).answer("Ich sehe nach.");
  await expect(card).toContainText("Ich sehe nach.");
  await page.reload();
  await live(page);
  await expectAccessible(page);
  await button(card, "Join and run").click();
  await expect(promptOf(shop)).toContainText("Demo Admin");
  await allow(shop);
  await expect(card).toContainText("The conversation has moved on.");

  // A member's own press would need no leave, but a proposed one does.
  await button(card, "Suggest again").click();
  const step = await model.next();
  const [, ref] = step.body.messages.at(-1).content.match(/\[(\w+)\] button "Retry payment"/);
  step.call("click", { ref });
  (await model.next()).answer("Ich versuche es erneut.");
  await expect(card.getByRole("heading", { name: /click.*Retry payment/ })).toBeVisible();
  await expect(card.getByRole("textbox", { name: /^A ref/ })).toHaveValue(ref);
  await button(card, "Run").click();
  await expect(promptOf(shop)).toContainText("Retry payment");
  await allow(shop);
  await expect(card).toContainText("Done.");
  await expect(card.getByRole("form")).toHaveCount(0);
  expect((await api.get("/calls")).items[0]).toMatchObject({ name: "click", caller: "member", status: "ok" });

  await button(card, "Use this reply").click();
  await expect(composer(page)).toHaveValue("Ich versuche es erneut.");
  await expect(visitor.thread).not.toContainText("Ich versuche");

  await composer(page).fill("It is paid now.");
  await command(page, "Translate my reply into their language");
  (await model.next()).answer("German");
  (await model.next()).answer("Jetzt ist es bezahlt.");
  await expect(composer(page)).toHaveValue("Jetzt ist es bezahlt.");
  await button(page, "Send").click();
  await expect(visitor.thread).toContainText("Jetzt ist es bezahlt.");
  await button(thread(page), "Show original").click();
  await expect(thread(page)).toContainText("It is paid now.");

  await command(page, "Summarise the conversation");
  (await model.next()).answer("The payment was retried.");
  await button(page, "Put in a note").click();
  await expect(page.getByRole("textbox", { name: "Private note" })).toHaveValue("The payment was retried.");

  await api.request("PUT", `/sites/${key}/suggestions`, { enabled: false });
  await expect(button(page, "Suggest")).toHaveCount(0);
  await shop.close();
});

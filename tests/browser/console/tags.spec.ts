import { expectAccessible } from "../support/accessibility";
import { button, choose, expect, reply, rows, sidebar, test, thread } from "./fixtures";

test("a member tags a conversation and makes it urgent, which the team sees and the visitor does not", async ({
  page,
  open,
  site,
  newMember,
  newVisitor,
}) => {
  const { page: desk } = await newMember("Mia");
  const [first, second] = [await newVisitor(), await newVisitor()];
  await first.say("I was first");
  await second.say("My card was charged twice");
  await expect(rows(desk)).toHaveText([/I was first/, /charged twice/]);
  await rows(desk).last().click();

  await button(sidebar(desk), "Add tag").click();
  await choose(desk, "billing");
  await desk.keyboard.press("t");
  await choose(desk, "vip");
  await desk.keyboard.press("Shift+P");
  await choose(desk, "Urgent");
  await expect(rows(desk)).toHaveText([/charged twice.*Urgent.*billing.*vip/, /I was first/]);
  await button(sidebar(desk), "Remove the tag vip").click();
  await expect(thread(desk)).toContainText("Mia removed the tag “vip”");
  await desk.getByLabel("Filter by tag").selectOption("billing");
  await expect(rows(desk)).toHaveText([/charged twice/]);
  await expectAccessible(desk);

  await reply(desk, "I am on it");
  await expect(second.thread).toContainText("I am on it");
  await expect(second.thread).not.toContainText(/billing|vip|urgent/i);

  await open(`/sites/${site.key}/tags`);
  await button(page, "Rename billing").click();
  await page.getByRole("dialog").getByLabel("Name").fill("Payments");
  await button(page, "Save").click();
  await expect(button(sidebar(desk), "Remove the tag Payments")).toBeVisible();

  await open(`/sites/${site.key}/reports`);
  await page
    .getByRole("row", { name: /Payments/ })
    .getByRole("button")
    .first()
    .click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([/charged twice/]);
});

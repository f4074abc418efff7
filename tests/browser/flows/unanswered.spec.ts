import { button } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { Demo } from "../support/server";
import { expect, test } from "./fixtures";

test("the demo's sample history leads from its commonest unanswered question to an article, and can be removed", async ({
  page,
  model,
}) => {
  const demo = new Demo(model.env);
  demo.flags = [];
  try {
    await demo.start();
    await page.goto(demo.console);
    await page.getByRole("link", { name: "Site", exact: true }).click();
    await page.getByRole("link", { name: "Unanswered" }).click();
    await expect(page.getByText("Sample history.")).toBeVisible();
    const wrapping = page.getByRole("listitem", { name: /gift wrap/i });
    await page.getByLabel("Period").selectOption("Last 90 days");
    await wrapping.getByRole("button", { expanded: false }).click();
    await expect(wrapping.getByRole("link", { name: "Conversation" })).toHaveCount(10);
    await expectAccessible(page);

    await button(wrapping, "Write article").click();
    const dialog = page.getByRole("dialog");
    const text = dialog.getByLabel("Text", { exact: true });
    await expect(dialog).toContainText("The published flow does not search articles");
    await text.fill("My own words");
    await button(dialog, "Draft it from this answer").click();
    const request = await model.next();
    expect(JSON.stringify(request.body.messages)).toContain("Hi [name], we do!");
    request.answer("Gift wrapping\n\nIt is $4 a piece.");
    await expect(text).toHaveValue("It is $4 a piece.");
    await expectAccessible(page);
    await button(dialog, "Bring back my text").click();
    await expect(text).toHaveValue("My own words");
    await dialog.getByLabel("Title").fill("Gift wrapping");
    await button(dialog, "Save").click();
    await expect(wrapping).toHaveCount(0);

    await button(page, "Dismissed").click();
    await button(wrapping, "Put back").click();
    await expect(page.getByText("Nothing dismissed in this period")).toBeVisible();
    await button(page, "Open").click();
    await expect(wrapping).toHaveCount(1);

    await button(page, "Remove the sample history").click();
    await button(page.getByRole("dialog"), "Remove").click();
    await expect(page.getByText("Nothing unanswered in this period")).toBeVisible();
    await expect(page.getByText("Sample history.")).toHaveCount(0);
    await page.getByRole("link", { name: "Knowledge" }).click();
    await expect(page.getByText("Gift wrapping")).toBeVisible();
    await page.getByRole("link", { name: "Audit" }).click();
    await expect(page.getByText("No calls yet")).toBeVisible();
  } finally {
    await demo.dispose();
  }
});

import { Editor } from "./editor";
import { expect, test } from "./fixtures";

test("a reply streams into the editor's test conversation", async ({ startDemo, model, page }) => {
  const { demo } = await startDemo(model.env);
  const editor = new Editor(page);
  await page.goto(demo.console);
  await page.getByRole("link", { name: "Site", exact: true }).click();
  await page.getByRole("link", { name: "Flow", exact: true }).click();
  await editor.press("Test run");
  await editor.say("What do you sell?");
  const step = await model.next();
  const thread = page.getByRole("log", { name: "Test conversation" });
  // Each piece carries all the text so far, so it is no loss if the first comes before the console listens.
  await expect(async () => {
    step.write("Mugs. ");
    await expect(thread).toContainText("Mugs.", { timeout: 500 });
  }).toPass();
  await expect(thread).toContainText("Still writing…");
  step.end();
  await expect(thread).not.toContainText("Still writing…");
});

import { expect, test } from "./fixtures";

test("a visitor rates the AI agent through a reload, asks for a person, and the team sees why", async ({
  shop,
  model,
  browser,
}) => {
  const { shopper, demo } = await shop(model.env);
  const { page, panel } = shopper;
  const question = panel.getByRole("group", { name: "Did this answer help?" });
  const comment = question.getByRole("textbox", { name: "Add a comment" });
  const fetched: string[] = [];
  page.on("request", (request) => request.url().includes("extras") && fetched.push(request.url()));
  await shopper.type("Hello");
  (await model.next()).answer("How can I help?");
  await expect(shopper.bubbles.last()).toHaveText("How can I help?");
  await shopper.type("Is the mug safe in a dishwasher?");
  const step = await model.next();
  expect(fetched).toEqual([]);
  step.answer("It is blue.\n\n".repeat(12));

  await question.getByRole("button", { name: "No" }).waitFor();
  await page.context().setOffline(true);
  await expect(shopper.status).toHaveText("You are offline.");
  await question.getByRole("button", { name: "No" }).click();
  await expect(question.getByRole("status")).toHaveText("Sending…");
  await expect(comment).toBeInViewport();
  await comment.fill("I asked <b>about</b> washing");
  const shopAddress = page.url();
  await page.goto("about:blank");
  await page.context().setOffline(false);
  await shopper.goto(shopAddress);
  await expect(question.getByRole("button", { name: "No" })).toHaveAttribute("aria-pressed", "true");
  await expect(comment).toHaveValue("I asked <b>about</b> washing");
  await question.getByRole("button", { name: "Talk to a person" }).click();
  await expect(shopper.bubbles.last()).toHaveText("I have asked a member of our team to take over.");
  await expect(question).toBeHidden();
  expect(Object.keys(await shopper.stored()).filter((key) => key.includes(":rating:"))).toEqual([]);

  const desk = await browser.newPage();
  await desk.goto(demo.console);
  await desk.locator(".conversation-row", { hasText: "Is the mug safe" }).first().click();
  await expect(desk.getByRole("log").getByText("said that the AI agent's answer did not help")).toHaveCount(1);
  await expect(desk.getByRole("log").getByRole("blockquote")).toHaveText("I asked <b>about</b> washing");
  await desk.close();
});

import { expectAccessible } from "../support/accessibility";
import { button, choose, composer, expect, list, live, rows, test, thread } from "./fixtures";

test("several conversations are tagged, assigned and resolved at once, and kept in a view", async ({
  api,
  newMember,
  newVisitor,
}) => {
  test.slow();
  const { page } = await newMember("Member One");
  const { keyboard } = page;
  const [first, second, third] = [await newVisitor(), await newVisitor(), await newVisitor()];
  await first.say("First");
  await second.say("Second");
  await third.say("Third");
  await expect(rows(page)).toHaveText([/First/, /Second/, /Third/]);
  const bar = page.getByRole("region", { name: "Selected conversations" });
  const outcome = page.getByRole("region", { name: "What was done to the selected" });

  await test.step("the keys act on the selection, and not on the conversation that is open", async () => {
    await rows(page).last().click();
    await expect(thread(page)).toContainText("Third");
    await list(page).getByRole("checkbox").first().check();
    await rows(page).nth(1).click();
    await expect(bar).toContainText("2 selected");
    await expectAccessible(page);
    await keyboard.press("t");
    await choose(page, "billing");
    await expect(outcome).toContainText("Tagged 2 conversations");
    await keyboard.press("Shift+A");
    await expect(rows(page)).toHaveText([/to you.*billing/, /to you.*billing/, /Third$|Third.*Online$/]);
    await expect(button(list(page), "Mine 2")).toBeVisible();
    await button(outcome, "Undo").click();
    await expect(button(list(page), "Unassigned 3")).toBeVisible();
  });

  await test.step("Undo leaves a colleague's later change alone", async () => {
    await keyboard.press("Shift+P");
    await choose(page, "High");
    await expect(outcome).toContainText("Set the priority of 2 conversations");
    const id = await list(page).locator(".conversation-item").first().getAttribute("data-id");
    await api.request("PUT", `/conversations/${id}/priority`, { priority: "urgent" });
    await keyboard.press("z");
    await expect(outcome).toContainText("Undid that in 1 of 2 conversations");
    await expect(page.getByRole("alert")).toContainText("Its priority has changed since.");
    await button(page, "Dismiss").click();
    expect((await api.get(`/conversations/${id}`)).priority).toBe("urgent");
  });

  await test.step("Z undoes a whole batch", async () => {
    await keyboard.press("Shift+X");
    await keyboard.press("Shift+E");
    await expect(outcome).toContainText("Resolved 3 conversations");
    await expect(thread(page)).toContainText("resolved the conversation");
    await keyboard.press("z");
    await expect(rows(page)).toHaveCount(3);
  });

  await test.step("a saved view is on the server, and brings its filters back", async () => {
    await page.getByLabel("Filter by tag").selectOption("billing");
    await expect(bar).toBeHidden();
    await button(page, "Save this view").click();
    await page.getByLabel("Name", { exact: true }).fill("Bills");
    await keyboard.press("Enter");
    await expect(button(list(page), "Bills")).toHaveAttribute("aria-pressed", "true");
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await expect(rows(page)).toHaveCount(3);
    await button(list(page), "Bills").click();
    await expect(rows(page)).toHaveText([/First/, /Second/]);
  });

  await test.step("a resolve outlives a reload, spares a visitor who wrote meanwhile, and is undone", async () => {
    await keyboard.press("Shift+X");
    await second.say("One more thing");
    await page.route("**/resolve?*", (route) => route.abort());
    await button(bar, "Resolve").click();
    await expect(page.getByRole("alert")).toContainText(/Not resolved yet.*2 conversations/);
    await page.unroute("**/resolve?*");
    await page.reload();
    await live(page);
    await expect(page.getByRole("alert")).toContainText("Not resolved. The visitor has written again");
    await expect(outcome).toContainText("Resolved 1 of 2 conversations");
    await expect(rows(page)).toHaveText([/One more thing/]);
    await keyboard.press("z");
    await expect(rows(page)).toHaveText([/First/, /One more thing/]);
  });

  await button(page, "Rename or delete this view").click();
  await button(page, "Delete view").click();
  await expect(button(list(page), "Bills")).toBeHidden();
});

test("a colleague who is named in a note finds it, even in a resolved conversation", async ({
  page,
  newMember,
  chat: { visitor, conversation },
}) => {
  const { page: theirs } = await newMember("Zoë O'Hara (night)");
  await composer(page).fill("@Zoë O'Hara (night)");
  await expect(page.getByText("The visitor reads this.")).toBeVisible();
  await conversation.post("/resolve");

  await button(page, "Note").click();
  const note = page.getByRole("textbox", { name: "Private note" });
  const colleagues = page.getByRole("listbox", { name: "Colleagues" });
  await note.pressSequentially("Mail a@zo");
  await expect(colleagues).toBeHidden();
  await note.pressSequentially(" please @zoe");
  await expect(colleagues.getByRole("option")).toHaveText([/Zoë/]);
  await expectAccessible(page);
  await note.pressSequentially("\nthanks\n");
  await expect(thread(page)).toContainText("Mail a@zo please @Zoë O'Hara (night) thanks");
  await expect(thread(page).locator(".mention")).toHaveText(["@Zoë O'Hara (night)"]);

  await button(list(theirs), "Mentions 1").click();
  await expect(rows(theirs)).toHaveText([/please @Zoë.*Resolved/]);
  await rows(theirs).click();
  await expect(theirs.locator(".entry[data-found=true]")).toContainText("thanks");
  await expect(button(list(theirs), "Mentions")).toBeVisible();
  await expect(visitor.thread).not.toContainText("Zoë");
});

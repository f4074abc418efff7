import { expectAccessible } from "../support/accessibility";
import { button, command, expect, rows, test, thread } from "./fixtures";

test("an admin has conversations assigned in turn and idle ones resolved, and the thread says what happened", async ({
  page,
  open,
  api,
  site,
  admin,
  newMember,
  newVisitor,
}) => {
  const ann = await newMember("Ann");
  await open(`/sites/${site.key}/hours`);
  const card = page.getByRole("region", { name: "Assignment", exact: true });
  await card.getByLabel("Assign waiting conversations in turn").check();
  await card.getByLabel("Load for each member").fill("1");
  await card.getByLabel(`Load for ${admin.name}`, { exact: true }).fill("0");
  await button(card, "Save").click();
  const annsRow = card.getByRole("listitem").filter({ hasText: "Ann" });
  await expect(annsRow).toContainText("0 openAvailable");

  await (await newVisitor()).say("Hello");
  await expect(annsRow).toContainText("1 openFull");
  await expect(card).toContainText("Nobody can take another conversation now");
  await expectAccessible(page);
  await rows(ann.page).click();
  await expect(thread(ann.page)).toContainText("Assigned in turn to Ann");
  await command(ann.page, "Set yourself away");
  await expect(thread(ann.page)).toContainText("Back in the queue: its assignee went away without answering");

  await open(`/sites/${site.key}/ratings`);
  const idle = page.getByRole("region", { name: "Idle conversations" });
  await idle.getByLabel("Resolve an idle conversation").selectOption("After 1 hour without activity");
  await button(idle, "Save").click();
  await button(page.getByRole("dialog"), "Resolve idle conversations").click();
  await expect(idle).toContainText("Saved.");
  expect(await api.get(`/sites/${site.key}/resolving`)).toEqual({ idle_minutes: 60 });
});

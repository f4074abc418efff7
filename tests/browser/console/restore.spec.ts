import { copyFileSync, rmSync } from "node:fs";
import { expect, live, reply, rows, test, thread } from "./fixtures";

test("a console and a chat that stay open through a restore show the thread as it then is", async ({
  page,
  server,
  chat: { visitor, conversation },
}) => {
  test.slow();
  const expectRead = (hasText: string) => expect(rows(page).filter({ hasText, hasNotText: "unread" })).toBeVisible();
  const file = server.database.replace("sqlite:", "");
  await server.cli(["backup", `${file}.backup`]);
  for (let number = 1; number <= 6; number++) await conversation.post("/messages", { text: `Lost ${number}` });
  await expect(visitor.thread).toContainText("Lost 6");
  await visitor.say("Lost too");
  await expectRead("Lost too");
  await expect(thread(page)).toContainText("Lost too");

  await server.stop();
  for (const ending of ["", "-wal", "-shm"]) rmSync(file + ending, { force: true });
  copyFileSync(`${file}.backup`, file);
  await server.start();
  for (const shown of [thread(page), visitor.thread]) await expect(shown).not.toContainText("Lost");
  await live(page);

  await visitor.say("Still there?");
  await expect(thread(page)).toContainText(/Hello.*Still there\?/);
  await expectRead("Still there?");
  await visitor.push("do", "chat:close");
  await reply(page, "Yes");
  await expect(visitor.page.getByRole("button", { name: /^Open chat.*1/ })).toBeVisible();
});

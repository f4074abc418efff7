// What is erased, deleted or removed leaves every console: open, offline or closed.

import type { Page } from "@playwright/test";
import { button, composer, expect, pick, rows, test, thread } from "./fixtures";

const stored = (page: Page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));

test("an erasure empties a colleague's audit dialog, thread, draft, form and upload at once", async ({
  api,
  site,
  server,
  newMember,
  chat: { visitor, conversation },
}) => {
  const parameters = { properties: { street: { type: "string" } } };
  await visitor.declare({ name: "get_address", parameters }, "1 Private Road");
  await expect.poll(() => conversation.functionNames()).toEqual(["get_address"]);
  const call = await conversation.call("get_address");
  const { page } = await newMember("Mia");
  await rows(page).click();
  await button(page, "Join").click();
  await (await pick(page, "get_address")).getByLabel("street").fill("Private Lane");
  await composer(page).fill("About Private Road");
  const uploaded = page.waitForResponse(/\/attachments\?/);
  const file = { name: "Private.txt", mimeType: "text/plain", buffer: Buffer.from("contents") };
  await page.locator("input[type=file]").setInputFiles(file);
  const upload = `${server.url}/api/v1/attachments/${(await (await uploaded).json()).id}`;
  await expect.poll(() => stored(page)).toMatch(/Private Road.*Private\.txt/);

  const audit = await page.context().newPage();
  await audit.goto(`${server.url}/audit?site=${site.key}`);
  await button(audit, "get_address").click();
  await expect(audit.getByRole("dialog")).toContainText("1 Private Road");

  await api.request("DELETE", `/visitors/${call.visitor}`);
  await expect(audit.getByRole("dialog")).toContainText(/were erased.*UserErased/);
  await expect(audit.getByRole("table")).toContainText("Erased");
  await expect(page.getByRole("alert")).toContainText("may have been erased");
  await expect(rows(page)).toHaveCount(0);
  for (const tab of [page, audit]) {
    await expect(tab.locator("body")).not.toContainText("Private");
    expect(await stored(tab)).not.toMatch(new RegExp(`Private|${conversation.id}`));
  }
  expect((await page.request.get(upload)).status()).toBe(404);
});

test("a console that was closed drops what was erased meanwhile, and an open one a deleted site's", async ({
  api,
  site,
  server,
  newMember,
  newVisitor,
}) => {
  const { page } = await newMember("Mia");
  for (const name of ["erased", "kept"]) {
    await (await newVisitor()).say(`I am ${name}`);
    await rows(page).filter({ hasText: name }).click();
    await expect(thread(page)).toContainText(name);
    await composer(page).fill(`Draft for the ${name}`);
  }
  await page.goto(`${server.url}/healthz`);
  const { visitor } = (await api.conversations(site.key)).find(({ preview }) => preview.text === "I am erased");
  await api.request("DELETE", `/visitors/${visitor.id}`);
  expect(await stored(page)).toContain("Draft for the erased");

  await page.goto(server.url);
  await expect.poll(() => stored(page)).not.toContain("Draft for the erased");
  await rows(page).click();
  await expect(composer(page)).toHaveValue("Draft for the kept");

  await api.request("DELETE", `/sites/${site.key}`);
  await expect.poll(() => stored(page)).not.toContain("Draft");
  await expect(page.locator("body")).not.toContainText("kept");
});

test("a removed member is told why and loses their drafts, and one whose session ended keeps them", async ({
  api,
  server,
  newMember,
  chat: _,
}) => {
  const [open, closed] = [await newMember("Open"), await newMember("Closed")];
  for (const { page } of [open, closed]) {
    await rows(page).click();
    await composer(page).fill("Half a thought");
  }
  const reason = (page: Page) => page.getByText("an admin removed you from the team");

  const asked = closed.page.waitForResponse((answer) => answer.request().postData()?.includes(closed.id));
  await api.request("PATCH", `/members/${closed.id}`, { password: "another long password" });
  await expect(button(closed.page, "Sign in")).toBeVisible();
  await asked;
  await expect(reason(closed.page)).toHaveCount(0);
  await closed.page.goto(`${server.url}/healthz`);
  expect(await stored(closed.page)).toContain("Half a thought");

  for (const { id } of [open, closed]) await api.request("DELETE", `/members/${id}`);
  await closed.page.goto(server.url);
  for (const { page, id } of [open, closed]) {
    await expect(reason(page)).toBeVisible();
    expect(await stored(page)).not.toMatch(new RegExp(`Half a thought|${id}`));
  }
});

test("a console asks only about conversations for which it holds something", async ({ newMember, api, site, chat }) => {
  const { page } = await newMember("Mia");
  await expect(rows(page)).toHaveCount(1);
  const askedAfterAChange = async () => {
    const asked = page.waitForRequest(/\/gone$/);
    await api.request("PATCH", `/sites/${site.key}`, { name: `Renamed ${Math.random()}` });
    return (await asked).postData();
  };
  await page.evaluate((key) => localStorage.setItem(`pagehand.console.about.${key}`, "true"), site.key);
  expect(await askedAfterAChange()).not.toContain(chat.conversation.id);
  await rows(page).click();
  await composer(page).fill("A draft");
  await expect.poll(askedAfterAChange).toContain(chat.conversation.id);
});

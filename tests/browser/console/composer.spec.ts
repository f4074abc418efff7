import { readFile } from "node:fs/promises";
import { expectAccessible } from "../support/accessibility";
import { button, choose, composer, expect, test, thread } from "./fixtures";

const file = (name: string, content: string | Buffer) => ({
  name,
  mimeType: "text/plain",
  buffer: Buffer.from(content),
});

test("canned replies and articles are written in the settings, and inserted from the composer", async ({
  page,
  open,
  site,
  chat: { visitor, conversation },
}) => {
  test.slow();
  const dialog = page.getByRole("dialog");
  await open(`/sites/${site.key}/replies`);
  for (const name of ["thanks", "mistake"]) {
    await button(page, "Add reply").click();
    await dialog.getByLabel("Name").fill(name);
    await dialog.getByLabel("Text").fill("Thanks");
    await button(dialog, "Save").click();
  }
  await button(page, "Edit thanks").click();
  await dialog.getByLabel("Text").fill("Thank you for waiting.");
  await button(dialog, "Save").click();
  await button(page, "Delete mistake").click();
  await button(dialog, "Delete reply").click();
  await expect(page.getByRole("listitem")).toHaveText([/thanks.*Thank you for waiting/]);

  await page.getByRole("link", { name: "Knowledge" }).click();
  await button(page, "Write article").click();
  await dialog.getByLabel("Title").fill("Care");
  await dialog.getByLabel("Text").fill("Wash by hand.");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await button(page, "Write article").click();
  await button(dialog, "Save").click();
  await button(page, "Edit Care").click();
  await expect(dialog.getByLabel("Text")).toHaveValue("Wash by hand.");
  await dialog.getByLabel("Link").fill("https://shop.example/care");
  await button(dialog, "Save").click();
  await expect(dialog).toHaveCount(0);

  const upload = (...files) => page.locator("input[type=file]").setInputFiles(files);
  await upload(
    file("photo.md", Buffer.from([0xff, 0x00, 0xd8])),
    file("returns.md", "\ufeff# Returns\r\nWithin 14 days."),
  );
  await expect(page.getByRole("alert")).toContainText("photo.md is not UTF-8 text");
  await expect(page.getByRole("listitem")).toHaveText([/^Care/, /^Returns/]);
  await upload(file("returns.md", "# Returns\nWithin 30 days."));
  await button(page, "Replace").click();
  await expect(page.getByText("1 file was uploaded.")).toBeVisible();

  await open(`/inbox/${conversation.id}`);
  await composer(page).press("/");
  await expect(page.getByRole("option", { name: "thanks" })).toBeVisible();
  await expectAccessible(page);
  await choose(page, "tha", "thanks");
  await expect(composer(page)).toHaveValue("Thank you for waiting.");
  for (const [words, title] of [
    ["days", "Returns"],
    ["WASH", "Care"],
  ]) {
    await page.keyboard.type(" ");
    await button(page, "Insert a canned reply or an article").click();
    await choose(page, words, title);
  }
  await page.keyboard.press("Enter");
  await expect(visitor.thread).toContainText("Wash by hand.");
  expect((await conversation.messages()).at(-1)).toBe(
    "Thank you for waiting. Within 30 days. Wash by hand.\n\nhttps://shop.example/care",
  );
});

test("a pasted screenshot and a chosen file wait in the draft, and go both ways", async ({
  page,
  chat: { visitor, conversation },
}) => {
  test.slow();
  const waiting = page.getByRole("list", { name: "Files to send" }).getByRole("listitem");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(64, 48);
    canvas.getContext("2d").fillRect(0, 0, 64, 48);
    await navigator.clipboard.write([new ClipboardItem({ "image/png": await canvas.convertToBlob() })]);
  });
  await composer(page).press("ControlOrMeta+v");
  await expect(waiting).toHaveText([/image\.png/]);

  const attach = (...files) => page.locator("input[type=file]").setInputFiles(files);
  await attach(file("huge.bin", Buffer.alloc(10 * 2 ** 20 + 1)), file("wrong.txt", "No"));
  await expect(page.getByRole("alert")).toHaveText("huge.bin was not attached. A file may have at most 10 MiB.");
  await button(page, "Remove wrong.txt").click();
  await attach(file("label.txt", "Return label"));
  await expect(waiting).toHaveText([/image\.png/, /label\.txt/]);
  await expectAccessible(page);

  await button(page, "Note").click();
  await page.keyboard.type("Files stay behind\n");
  await expect(thread(page)).toContainText("Files stay behind");
  await page.reload();
  await button(page, "Reply").click();
  await expect(waiting).toHaveCount(2);
  await button(page, "Send").click();
  await expect(thread(page).getByRole("img", { name: "image.png" })).toHaveJSProperty("naturalWidth", 64);
  await expect(waiting).toHaveCount(0);
  await expect(visitor.thread).toContainText("label.txt");
  expect((await conversation.entries()).slice(-2).map(({ attachments }) => attachments.length)).toEqual([0, 2]);

  const markup = "<script>document.title = 'ran'</script>";
  await visitor.page.locator("input[type=file]").setInputFiles({ ...file("page.html", markup), mimeType: "text/html" });
  await expect(button(visitor.page, "Remove page.html")).toBeVisible();
  await visitor.say("Here is mine");
  const download = page.waitForEvent("download");
  await thread(page).getByRole("link", { name: "page.html" }).click();
  expect((await download).suggestedFilename()).toBe("page.html");
  expect(await readFile(await (await download).path(), "utf8")).toBe(markup);
});

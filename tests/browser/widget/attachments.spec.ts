import { buffer } from "node:stream/consumers";
import { expectAccessible } from "../support/accessibility";
import { Api } from "../support/api";
import { htmlPage, snippet, strictPolicy } from "../support/host";
import { expect, signUserToken, test, Visitor } from "../support/visitor";

const textFile = (name, bytes = 5) => ({ name, mimeType: "text/plain", buffer: Buffer.alloc(bytes, "x") });
const waiting = (visitor) => visitor.panel.locator(".uploads li");

async function pick(visitor, ...files) {
  const [chooser] = await Promise.all([
    visitor.page.waitForEvent("filechooser"),
    visitor.panel.getByRole("button", { name: "Attach a file" }).click(),
  ]);
  await chooser.setFiles(files);
}

/** The visitor's messages, each as its text and the names of its files. */
async function received(conversation) {
  const messages = (await conversation.entries()).filter(({ author }) => author.kind === "visitor");
  return messages.map(({ text, attachments }) => [text, ...attachments.map(({ name }) => name)]);
}

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

test("files go both ways under a strict CSP: picked, pasted, dropped and downloaded", async ({
  visitor,
  page,
  host,
  server,
  site,
  admin,
}) => {
  const html = htmlPage(`<script async src="${server.url}/widget.js" data-site="${site.key}"></script>`);
  await page.addInitScript(() => {
    window.noticed = [];
    for (const type of ["securitypolicyviolation", "drop"]) addEventListener(type, () => noticed.push(type));
  });
  await visitor.goto(host.serve("/strict", html, strictPolicy(server.url)));
  const conversation = await visitor.converse("Hello");
  const picture = await page.screenshot({ clip: { x: 0, y: 0, width: 300, height: 100 }, caret: "initial" });

  await page.evaluate(
    (bytes) => {
      const blob = new Blob([new Uint8Array(bytes)], { type: "image/png" });
      return navigator.clipboard.write([new ClipboardItem({ "image/png": blob })]);
    },
    [...picture],
  );
  await visitor.input.press("ControlOrMeta+v");
  await expect(waiting(visitor)).toHaveText([/image\.png/]);
  await visitor.input.press("Enter");
  await expect(page.getByRole("log").locator(".own canvas")).toHaveAttribute("width", "300");

  await pick(visitor, textFile("<b>a&b=c#d é.txt"), textFile("wrong.txt"));
  await page.getByRole("button", { name: "Remove wrong.txt" }).click();
  const dataTransfer = await page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(["x"], "dropped \ud800.log"));
    return data;
  });
  await visitor.panel.dispatchEvent("dragover", { dataTransfer });
  await expect(visitor.panel).toHaveClass(/dropping/);
  await visitor.panel.dispatchEvent("drop", { dataTransfer });
  await expect(visitor.panel).not.toHaveClass(/dropping/);
  await expect(waiting(visitor)).toHaveText([/1 kB/, /1 kB/]);
  await expectAccessible(page);
  await visitor.type("Two more");
  await expect
    .poll(() => received(conversation))
    .toEqual([["Hello"], ["", "image.png"], ["Two more", "<b>a&b=c#d é.txt", "dropped \ufffd.log"]]);
  await expect(waiting(visitor)).toHaveCount(0);

  const replies = { "steps.png": picture, "page.html": Buffer.from("<script>alert(1)</script>") };
  const attachments = [];
  for (const [name, body] of Object.entries(replies)) {
    const headers = { authorization: `Bearer ${admin.token}` };
    const response = await fetch(`${server.url}/api/v1/attachments?name=${name}`, { method: "POST", headers, body });
    attachments.push((await response.json()).id);
  }
  await conversation.post("/messages", { text: "Here", attachments });
  await expect(page.getByRole("button", { name: "steps.png" }).locator("canvas")).toBeVisible();
  for (const [name, body] of Object.entries(replies)) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
    expect(download.suggestedFilename()).toBe(name);
    expect(await buffer(await download.createReadStream())).toEqual(body);
  }
  await page.route("**/widget/attachments/*", (route) => route.abort());
  await page.getByRole("button", { name: "page.html" }).click();
  await expect(page.getByText("Could not be loaded")).toBeVisible();
  expect(await page.evaluate(() => noticed)).toEqual([]);
});

test("a file outlasts an outage, a failed upload, a sign-in and a page load, but not a change of user", async ({
  visitor,
  page,
  site,
  network,
  proxied,
}) => {
  const signIn = (sub) => visitor.push("set", "user:token", [signUserToken(site.identity_secret, { sub })]);
  await visitor.goto(proxied);
  const conversation = await visitor.converse("Hello");
  network.cut();
  await expect(visitor.status).toHaveText("Reconnecting…");
  await pick(visitor, textFile("offline.txt"));
  await visitor.type("Early");
  await expect(page.getByRole("button", { name: "Send" })).toHaveAttribute("aria-busy", "true");
  network.restore();
  await expect(page.getByRole("log")).toContainText("offline.txt");

  await page.route("**/widget/attachments?*", (route) => route.abort(), { times: 1 });
  await pick(visitor, textFile("unlucky.txt"));
  await visitor.type("Later");
  await expect(waiting(visitor)).toContainText("unlucky.txt could not be uploaded.");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(waiting(visitor)).toContainText("1 kB");
  await visitor.reload();
  await visitor.input.press("Enter");
  await expect(page.getByRole("log")).toContainText("unlucky.txt");

  await pick(visitor, textFile("anonymous.txt"));
  await expect(waiting(visitor)).toContainText("1 kB");
  await signIn("a");
  await visitor.type("Signed in");
  await expect
    .poll(() => received(conversation))
    .toEqual([["Hello"], ["Early", "offline.txt"], ["Later", "unlucky.txt"], ["Signed in", "anonymous.txt"]]);

  await pick(visitor, textFile("private.txt"));
  await expect(waiting(visitor)).toHaveCount(1);
  await signIn("b");
  await expect(waiting(visitor)).toHaveCount(0);
});

test("the server's limits on files are named, and with files off there is no button", async ({
  page,
  host,
  startServer,
}) => {
  const visit = async (megabytes) => {
    const server = await startServer({ PAGEHAND_ATTACHMENT_MB: megabytes });
    const { key } = await server.addSite();
    const visitor = new Visitor(
      page,
      new Api(server.url, ""),
      key,
      host.serve("/", htmlPage(snippet(server.url, key))),
    );
    await visitor.goto();
    await visitor.launcher.click();
    await visitor.connected();
    return visitor;
  };
  const visitor = await visit("1");
  await pick(visitor, textFile("over.txt", 2 ** 20 + 1), textFile("exact.txt", 2 ** 20));
  await expect(page.getByText("A file can have up to 1 MB.")).toBeVisible();
  await expect(waiting(visitor)).toHaveText([/exact\.txt1 MB/]);
  await pick(visitor, ...[2, 3, 4, 5, 6].map((n) => textFile(`${n}.txt`)));
  await expect(page.getByText("A message can have up to 5 files.")).toBeVisible();
  await visitor.input.press("Enter");
  await expect(page.getByRole("log").getByRole("button")).toHaveCount(5);

  await visit("0");
  await expect(page.getByRole("button", { name: "Attach a file" })).toHaveCount(0);
});

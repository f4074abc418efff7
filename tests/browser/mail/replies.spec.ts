import { button, expect, reply, sidebar, thread } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { addressField, closeSite, giveAddress, NEVER, SENDER, test } from "./fixtures";
import { linkIn } from "./smtp";

test("missed replies come in one mail, with a way back, a Reply-To and an unsubscribe", async ({
  page,
  open,
  configure,
  leaveAddress,
  smtp,
  site,
  host,
}) => {
  test.slow();
  await configure({ PAGEHAND_MAIL_REPLIES_AFTER: NEVER });
  await open(`/sites/${site.key}/channels`);
  await page.getByLabel("Reply-To address").fill("help@shop.example");
  await page.getByLabel("Page to return to").fill(`${host.url}/shop`);
  await button(page.getByRole("region", { name: "Replies by e-mail" }), "Save").click();
  await expect(page.getByText("Saved.")).toBeVisible();

  const address = "away@example.com";
  const { visitor, conversation } = await leaveAddress("Where is my parcel?", address);
  await open(`/inbox/${conversation.id}`);
  await expect(sidebar(page)).toContainText(address);
  await reply(page, "It left <b>today</b>.");
  await reply(page, "It arrives on Friday.");
  await expect(thread(page)).toContainText("It arrives on Friday.");
  await conversation.post("/messages", { text: "A private remark", note: true });

  // The wait is over.
  await configure();
  const mail = await smtp.arrival(address);
  expect(mail.recipients).toEqual([address]);
  expect(mail.subject).toBe("New reply from Test shop");
  expect(mail.from.value).toEqual([{ name: "Test shop", address: SENDER }]);
  expect(mail.replyTo.text).toBe("help@shop.example");
  expect(mail.text).toMatch(/Demo Admin:\nIt left <b>today<\/b>\.\s+Demo Admin:\nIt arrives on Friday\./);
  expect(mail.html).toContain("It left &lt;b&gt;today");
  expect(mail.text + mail.html).not.toMatch(/parcel|private/);

  await visitor.page.goto(linkIn(mail, "Return to the chat"));
  await visitor.page.getByRole("link", { name: "Open the chat on Test shop" }).click();
  await expect(visitor.thread).toContainText("It arrives on Friday.");

  const unsubscribe = linkIn(mail, "Unsubscribe");
  expect(mail.headers.get("list")).toMatchObject({
    unsubscribe: { url: unsubscribe },
    "unsubscribe-post": { name: "List-Unsubscribe=One-Click" },
  });
  await visitor.page.goto(unsubscribe);
  await expect(visitor.page.getByText("Test shop may e-mail you")).toBeVisible();
  await expectAccessible(visitor.page);
  await button(visitor.page, "Unsubscribe").click();
  await expect(visitor.page.getByText("Test shop will not e-mail you")).toBeVisible();
  await expect(sidebar(page)).toContainText("Unsubscribed");

  // Once a later reply to someone else has been mailed, this one has had its turn.
  await conversation.say("One more thing.");
  await (await leaveAddress("And mine?", "later@example.com")).conversation.say("Yours too.");
  await smtp.arrival("later@example.com");
  expect(smtp.to(address)).toHaveLength(1);
});

test("the form cannot mail a stranger anything that a visitor wrote or can steer", async ({
  configure,
  newVisitor,
  smtp,
  api,
  site,
}) => {
  await configure();
  const nodes = [
    { id: "start", type: "start", on: "message" },
    { id: "echo", type: "send_message", text: "You said: {{ message }}" },
    { id: "person", type: "handoff", text: "" },
  ];
  const edges = [
    { from: "start", to: "echo" },
    { from: "echo", to: "person" },
  ];
  await closeSite(api, site.key);
  await api.publish(site.key, { version: 1, nodes, edges });

  const stranger = "stranger@example.com";
  const visitor = await newVisitor();
  await visitor.push("set", "user:data", [{ name: "Buy pills" }]);
  await visitor.say("Buy pills now");
  await expect(visitor.thread).toContainText("You said: Buy pills now");
  await addressField(visitor).fill("pills%relay.example@example.com");
  await addressField(visitor).press("Enter");
  await expect(visitor.page.getByText("We cannot write to this address.")).toBeVisible();
  await giveAddress(visitor, stranger);
  await visitor.say("Buy pills again");
  await visitor.page.goto("about:blank");

  // A program with a token may be an AI that repeats what it is told.
  await (await api.join(site.key, "Buy pills again")).say("You asked me to say: buy pills");
  const mail = await smtp.arrival(stranger);
  expect(mail.text).toContain("This reply can be read in the chat.");
  expect(JSON.stringify([mail.headerLines, mail.text, mail.html])).not.toMatch(/pills/i);
  expect(smtp.to(stranger)).toHaveLength(1);
});

test("a mail outlasts an outage of the mail server and a crash, and arrives once", async ({
  configure,
  leaveAddress,
  smtp,
  server,
  api,
  site,
}) => {
  test.slow();
  await configure();
  await api.request("PUT", `/sites/${site.key}/mail`, { quote_api_replies: true });
  const address = "patient@example.com";
  const { conversation } = await leaveAddress("Anyone there?", address);

  await smtp.stop();
  try {
    await conversation.say("Written during the outage.");
    await expect.poll(() => server.stderr).toContain("a delivery did not succeed");
    await server.kill();
  } finally {
    await smtp.start();
  }
  await server.start();
  expect((await smtp.arrival(address)).text).toContain("Written during the outage.");

  await conversation.say("Written afterwards.");
  const { text } = await smtp.arrival(address, 2);
  expect(text).toContain("Written afterwards.");
  expect(text).not.toContain("outage");
  expect(smtp.to(address)).toHaveLength(2);
});

test("with no mail server, nothing offers e-mail", async ({ page, open, configure, newVisitor, api, site }) => {
  await configure({ PAGEHAND_SMTP_URL: undefined, PAGEHAND_MAIL_FROM: undefined });
  await closeSite(api, site.key);
  const visitor = await newVisitor();
  await visitor.say("Hello?");
  await (await api.join(site.key, "Hello?")).post("/leave");
  await expect(visitor.thread).toContainText("Demo Admin left");
  await expect(visitor.page.getByText("Our team is away. We are back")).toBeVisible();
  await expect(addressField(visitor)).toBeHidden();

  await open("/settings/alerts");
  await expect(page.getByLabel("Play a sound")).toBeVisible();
  await expect(page.getByLabel("E-mail me")).toHaveCount(0);
  await open(`/sites/${site.key}/channels`);
  await expect(page.getByText("This server sends no e-mail")).toBeVisible();
});

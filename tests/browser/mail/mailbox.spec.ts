import { button, expect, reply, rows, thread } from "../console/fixtures";
import { MAILBOX, startDovecot, startProvider } from "./dovecot";
import { test as base } from "./fixtures";

const test = base.extend<{ provider: { url: string }; dovecot: Awaited<ReturnType<typeof startDovecot>> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  provider: async ({}, use) => {
    const provider = await startProvider();
    await use(provider);
    provider.stop();
  },
  dovecot: async ({ provider }, use) => {
    const dovecot = await startDovecot(`${provider.url}/info/`);
    await use(dovecot);
    await dovecot.stop();
  },
});

// The other tests share this database.
test.afterEach(async ({ api, site }) => {
  await api.request("DELETE", "/smtp");
  for (const { id } of (await api.request("GET", `/sites/${site.key}/channels`)).items) {
    await api.request("DELETE", `/channels/${id}`);
  }
});

test("an admin connects a mailbox and an SMTP server, answers a mail, and moves to OAuth", async ({
  page,
  open,
  site,
  api,
  configure,
  smtp,
  dovecot,
  provider,
}) => {
  await configure({ PAGEHAND_SMTP_URL: undefined, PAGEHAND_MAIL_FROM: undefined, PAGEHAND_ALLOW_NETWORK: "127.0.0.1" });
  const dialog = page.getByRole("dialog");
  const card = page.getByRole("article", { name: MAILBOX.address });
  async function fill(fields: Record<string, string>) {
    for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
  }

  await open(`/sites/${site.key}/channels`);
  await button(page, "Connect a mailbox").click();
  await dialog.getByLabel("Encryption").selectOption("None");
  await fill({ Address: MAILBOX.address, "IMAP server": "127.0.0.1", Port: dovecot.port, Password: "wrong" });
  await button(dialog, "Connect").click();
  await expect(dialog.getByRole("alert")).toContainText("refused the password of help@shop.example");
  await fill({ Password: MAILBOX.password });
  await button(dialog, "Connect").click();
  await expect(card.getByRole("status")).toHaveText("Working");

  await page
    .getByRole("region", { name: "E-mail", exact: true })
    .getByRole("link", { name: "Set an SMTP server" })
    .click();
  await button(page, "Set an SMTP server").click();
  const { port, username, password } = new URL(smtp.url);
  await dialog.getByLabel("Encryption").selectOption("None");
  await fill({ "Sender's address": MAILBOX.address, "SMTP server": "127.0.0.1", Port: port });
  await fill({ "User name": username, Password: password });
  await button(dialog, "Connect").click();
  await expect(dialog).toBeHidden();
  await page.getByLabel("Send a test e-mail to").fill("trial@example.com");
  await button(page, "Send a test e-mail").click();
  await expect(page.getByText("The server took it.")).toBeVisible();
  expect((await smtp.arrival("trial@example.com")).from.value[0].address).toBe(MAILBOX.address);

  await open(`/sites/${site.key}/channels`);
  for (const answer of ["Decline", "Allow"]) {
    await button(card, "Change").click();
    await dialog.getByLabel("How Pagehand signs in").selectOption("other");
    await fill({
      "Client ID": "app",
      "Client secret": "hush",
      "Authorization URL": `${provider.url}/authorize`,
      "Token URL": `${provider.url}/token`,
      Scope: "mail",
      "IMAP server's URL": `imap://127.0.0.1:${dovecot.port}`,
      "SMTP server's URL": `smtp://127.0.0.1:${port}`,
    });
    await button(dialog, "Connect").click();
    await page.getByRole("link", { name: answer }).click();
    if (answer === "Allow") break;
    await expect(page.getByRole("alert")).toHaveText("The provider said: access_denied");
    await page.getByRole("link", { name: "Go back" }).click();
  }
  await expect(card).toContainText("Its sign-in is under");
  expect((await api.request("GET", "/mail-accounts")).items).toHaveLength(1);

  dovecot.deliver("From: Ann <ann@customer.example>", "Subject: A chipped mug", "", "It came with a chip.");
  await open("/inbox");
  await rows(page).filter({ hasText: "A chipped mug" }).click();
  await expect(thread(page)).toContainText("It came with a chip.");
  await reply(page, "A new one is on its way.");
  expect((await smtp.arrival("ann@customer.example")).text).toContain("A new one is on its way.");
});

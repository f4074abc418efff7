import { Webhook } from "standardwebhooks";
import { button, signIn } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { expect } from "../support/fixtures";
import { test } from "./receiver";

test("an admin adds a webhook, reads its log, resends and rotates", async ({ sender, receiver, page }) => {
  const { server, site, admin, api } = sender;
  const dialog = page.getByRole("dialog");
  const stored = async () => (await api.get(`/sites/${site.key}/webhooks`)).items;
  const verifyLatest = (secret: string) => {
    const { body, headers } = receiver.requests.at(-1);
    return new Webhook(secret).verify(body, headers);
  };
  await page.goto(`${server.url}/sites/${site.key}/webhooks`);
  await signIn(page, admin);

  await button(page, "Add webhook").click();
  await dialog.getByLabel("URL").fill(receiver.url);
  await button(dialog, "Add webhook").click();
  await expect(dialog.getByRole("alert")).toContainText("at least one event");
  await dialog.getByLabel("call.ended").check();
  await expectAccessible(page);
  await button(dialog, "Add webhook").click();
  const secret = await dialog.locator("pre").innerText();
  await button(dialog, "Done").click();
  await page.getByRole("link", { name: receiver.url }).click();

  await button(page, "Edit").click();
  await dialog.getByLabel("message.created").check();
  await button(dialog, "Save").click();
  await expect(dialog).toBeHidden();
  expect(await stored()).toMatchObject([{ events: ["message.created", "call.ended"] }]);

  receiver.status = 410;
  await button(page, "Send test").click();
  const delivery = page.getByRole("list", { name: "Deliveries" }).getByRole("listitem").first();
  await expect(delivery.locator("summary")).toContainText(/webhook\.test.*410 Gone.*Failed/);
  const sent = verifyLatest(secret);
  await delivery.locator("summary").click();
  expect(JSON.parse(await delivery.locator("pre").innerText())).toEqual(sent);
  await expect(button(page, "Resend")).toBeDisabled();
  await expectAccessible(page);

  await button(page, "Rotate secret").click();
  await button(dialog, "Rotate").click();
  const rotated = await dialog.locator("pre").innerText();
  await button(dialog, "Done").click();
  receiver.status = 204;
  await button(page, "Turn on").click();
  await button(page, "Resend").click();
  await expect(delivery.locator("summary")).toContainText("Delivered");
  await expect(page.getByRole("list", { name: "Tries" }).getByRole("listitem")).toHaveText([/410 Gone/, /204/]);
  expect(verifyLatest(rotated)).toEqual(sent);
  const [first, second] = receiver.requests.map(({ headers }) => headers["webhook-id"]);
  expect(second).toBe(first);
  await button(page, "Failed").click();
  await expect(page.getByText("No failed deliveries")).toBeVisible();

  await button(page, "Delete").click();
  await button(dialog, "Delete webhook").click();
  await expect(page.getByText("No webhooks")).toBeVisible();
  expect(await stored()).toEqual([]);
  await page.goto(`${server.url}/settings/admin-log`);
  await expect(page.locator("summary").filter({ hasText: /^Webhook/ })).toHaveText([
    /^Webhook removed/,
    /^Webhook turned on/,
    /^Webhook secret rotated/,
    /^Webhook deliveries stopped by the receiver 127\.0\.0\.1.*The server/,
    /^Webhook events changed/,
    /^Webhook added/,
  ]);
});

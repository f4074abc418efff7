// When to expect an answer. The mail itself is tested in `../mail`.

import { Smtp } from "../mail/smtp";
import { expectAccessible } from "../support/accessibility";
import { Api } from "../support/api";
import { htmlPage, snippet } from "../support/host";
import { FaultyProxy } from "../support/proxy";
import { expect, test, Visitor } from "../support/visitor";

test.use({ timezoneId: "Asia/Tokyo" });

test("out of hours the visitor learns when the team is back, and may give and take back an address", async ({
  page,
  host,
  startServer,
}) => {
  const smtp = await new Smtp().start();
  const server = await startServer({ PAGEHAND_SMTP_URL: smtp.url, PAGEHAND_MAIL_FROM: "chat@shop.example" });
  const network = await new FaultyProxy(server.url).start();
  page.on("close", () => Promise.all([smtp.stop(), network.stop()]));
  const api = new Api(server.url, (await server.addMember()).token);
  const { key } = await server.addSite();
  const day = new Date(Date.now() + 3 * 86_400_000).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" });
  const periods = [{ day: day.toLowerCase(), from: "09:00", to: "17:00" }];
  await api.request("PUT", `/sites/${key}/hours`, { hours: { time_zone: "UTC", periods } });
  const visitor = new Visitor(page, api, key, host.serve("/", htmlPage(snippet(network.url, key))));
  const back = page.getByText(new RegExp(`We are back ${day}.*6:00.PM`));
  const field = page.getByLabel("Get our reply by e-mail");
  const saved = page.getByText("Replies that you miss go to a@example.com.");

  await visitor.goto(`${host.url}/#pagehand-open`);
  await expect(back, "in the visitor's own time zone").toBeVisible();
  expect(page.url()).toBe(`${host.url}/`);
  await expect(field).toBeHidden();
  const conversation = await visitor.converse("Anyone there?");
  const address = async () => (await conversation.get("/reply-address"))?.address;
  await field.fill("a@example.com");
  await expectAccessible(page);
  network.cut();
  await expect(visitor.status).toHaveText("Reconnecting…");
  await field.press("Enter");
  network.restore();
  await expect(saved).toBeVisible();
  await expect(visitor.input).toBeFocused();
  expect(await address()).toBe("a@example.com");

  await conversation.say("Here after all.");
  await expect(back).toBeHidden();
  await visitor.reload();
  await page.getByRole("button", { name: "Remove address" }).click();
  await expect(saved).toBeHidden();
  expect(await address()).toBeUndefined();
});

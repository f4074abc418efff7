import { button, expect, reply, rows, thread } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { test } from "./fixtures";

test("a mail is read and answered in the inbox, and a broken one is set aside", async ({
  page,
  open,
  configure,
  smtp,
  site,
  host,
}) => {
  await configure();
  await open("/inbox");
  async function post(...lines: string[]) {
    const headers = { "Content-Type": "message/rfc822", "X-Pagehand-Console": "1" };
    const url = new URL(`/api/v1/sites/${site.key}/inbound-mail`, page.url()).href;
    await expect(await page.request.post(url, { headers, data: lines.join("\r\n") })).toBeOK();
  }
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));

  const from = "From: Ann Lee <ann.lee@example.com>";
  const html = `<p>Where is <b>my parcel</b>? &lt;i&gt;</p><img src="${host.url}/pixel.png">`;
  await post(from, "Subject: Order 1042", "Content-Type: text/html", "", html);
  await rows(page).filter({ hasText: "Order 1042" }).click();
  await expect(thread(page)).toContainText("Where is my parcel? <i>");
  await reply(page, "It left today.");

  // Only the quoted text names the thread, as after a relay that replaces the Message-ID.
  const quoted = (await smtp.arrival("ann.lee@example.com")).text.replace(/^/gm, "> ");
  await post(from, "Subject: Re: Order 1042", "", "It came!", "", "On 1/2/26 10:00, Shop wrote:", quoted);
  const answer = thread(page).locator(".entry", { hasText: "It came!" });
  await expect(answer).not.toContainText("It left today.");
  await answer.getByText("Quoted text and signature").click();
  await expect(answer).toContainText("> It left today.");
  await expectAccessible(page);
  expect(requested.filter((url) => url.includes("pixel"))).toEqual([]);

  await open(`/sites/${site.key}/channels`);
  await page.getByLabel("Let the flow answer e-mail").check();
  await button(page.getByRole("region", { name: "Incoming e-mail" }), "Save").click();
  await expect(page.getByText("Saved.")).toBeVisible();
  await post("Subject: From nobody", "", "Hello");
  const setAside = page.getByRole("region", { name: "E-mail that was set aside" });
  await expect(setAside).toContainText("It names no address that a reply could go to.");
  await expectAccessible(page);
  await button(setAside, "Delete From nobody").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(setAside).toBeHidden();
});

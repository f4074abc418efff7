import { expect, test } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { htmlPage, snippet } from "../support/host";
import { Editor } from "./editor";

test("the site guide asks for read_page, and publishing it lists and guards what the AI could change unasked", async ({
  page,
  browser,
  open,
  api,
  server,
  site,
  host,
}) => {
  await open(`/sites/${site.key}/flow`);
  const editor = new Editor(page);
  await editor.press(/^AI site guide/);
  await editor.press("Publish");
  const hint = editor.dialog.getByRole("listitem").filter({ hasText: "data-functions" });
  await expect(hint.getByRole("link", { name: "Turn it on" })).toHaveAttribute("href", /\/install$/);
  await editor.press("Cancel");

  const tag = snippet(server.url, site.key).replace(
    "data-site",
    'data-functions="read_page click fill_field" data-site',
  );
  const shop = await browser.newPage();
  await shop.goto(host.serve("/account", htmlPage(tag)));
  await shop.locator("pagehand-widget").waitFor({ state: "attached" });
  await shop.evaluate(() => {
    const own = { cancel_order: {}, refund: {}, get_cart: { readOnly: true }, pay: { confirm: true }, wipe: {} };
    for (const [name, more] of Object.entries({ ...own, staff: { callers: ["member"] } })) {
      pagehand.defineFunction({ name, description: `Does ${name}.`, handler() {}, ...more });
    }
    pagehand.push(["do", "chat:open"]);
  });
  await expect.poll(async () => (await api.get(`/sites/${site.key}/functions`)).functions.length).toBe(9);
  await shop.close();
  const setPolicy = (name: string, policy: object) =>
    api.request("PUT", `/sites/${site.key}/policies`, { name, policy });
  await setPolicy("wipe", { approvers: [(await api.get("/session")).member.id] });
  await setPolicy("refund", { sensitive: true });

  await page.reload();
  await editor.press("Publish");
  const unguarded = editor.dialog.getByRole("region", { name: /nobody asked/ });
  await expect(unguarded.locator("code")).toHaveText(["cancel_order", "refund"]);
  const findings = (await api.get(`/sites/${site.key}/findings`)).items;
  expect(findings.map(({ code }) => code)).toEqual(["no_model"]);
  await expectAccessible(page);

  await page.route("**/policies**", (route) => route.abort());
  await editor.press("Ask the visitor first: refund");
  await expect(unguarded.getByRole("alert")).toBeVisible();
  await page.unrouteAll();
  await editor.press("Ask the visitor first: refund");
  await expect(unguarded.getByRole("button", { name: "Asks the visitor: refund" })).toBeFocused();
  const policies = (await api.get(`/sites/${site.key}/policies`)).items;
  expect(policies[0]).toMatchObject({ name: "refund", policy: { confirm: true, sensitive: true } });

  await editor.press("Cancel");
  await editor.press("Publish");
  await expect(unguarded.locator("code")).toHaveText(["cancel_order"]);
  await editor.press("Publish now");
  await expect(editor.state).toContainText("Version 1 is live");
});

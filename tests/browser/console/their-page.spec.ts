import { expectAccessible } from "../support/accessibility";
import { promptOf } from "../support/grant";
import { button, expect, thread, Visitor } from "./fixtures";
import { actionsFor, askToSee, click, item, miniature, settled, theirPage } from "./miniature";
import { test as base } from "./visiting";

const test = base.extend({
  help: ({ visitWith }, use) =>
    use((body: string, functions = "read_page click fill_field press_key scroll_to") => visitWith(body, functions)),
});

test("on a phone, the miniature says what failed, presses once and follows a link", async ({ page, help }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  const { shop, conversation } = await help(`<button>Idle</button> <button id="pay">Pay</button>
    <button onclick="document.querySelector('output').value++">Add</button> <output>0</output>
    <a href="/next">Next</a>`);
  await button(page, "Show the visitor and functions").click();
  await askToSee(page, shop);

  const idle = await actionsFor(page, "Idle", "button");
  await button(idle, "Click").click();
  await expect(idle.getByRole("status")).toContainText(/Clicked "Idle"\. Nothing/);
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(item(page, "Idle", "button")).toBeFocused();
  await settled(page);

  await shop.locator("#pay").evaluate((pay) => pay.replaceChildren("Pay double"));
  await button(await actionsFor(page, "Pay", "button"), "Click").click();
  await expect(theirPage(page).getByRole("alert")).toContainText("It did not work.");
  await expect(item(page, "Pay double", "button")).toBeVisible();

  await button(await actionsFor(page, "Add", "button"), "Click").dblclick();
  await expect(theirPage(page)).toContainText('Clicked "Add"');
  await click(page, "Next", "link");
  await expect(miniature(page)).toContainText("The next page");
  await expect(miniature(page)).toBeFocused();
  await expect(promptOf(shop)).toHaveCount(0);
  expect((await conversation.calls()).filter(({ name }) => name === "click")).toHaveLength(4);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
});

test("a member points at plain text, and at the right one of two alike", async ({ page, help }) => {
  const row = (order: string) =>
    `<tr style="height: 2000px"><td>${order}</td><td><b id="${order}">Say "failed"</b></td></tr>`;
  const { shop } = await help(
    `<h1>Orders</h1><table><tr><th>Order</th><th>State</th></tr>${row("A1")}${row("A2")}</table>`,
  );
  await askToSee(page, shop);
  await button(miniature(page).getByRole("row", { name: /A2/ }), 'Say "failed"').click();
  const actions = page.getByRole("group", { name: /^Actions for/ });
  await expect(actions.getByRole("button")).toHaveText(["Point"]);
  await expectAccessible(page);
  await button(actions, "Point").click();
  await expect(shop.locator("#A2")).toBeInViewport();
  await expect(actions).toBeHidden();
  await settled(page);

  await button(miniature(page), "Orders").click();
  await button(actions, "Point").click();
  await expect(shop.getByRole("heading", { name: "Orders" })).toBeInViewport();
});

test("a long page is read on and filtered, and only the page's ready-made actions are offered", async ({
  page,
  help,
}) => {
  const lines = Array.from({ length: 400 }, (_, index) => `<p>Line ${index} of a statement that goes on for long</p>`);
  const { shop } = await help(`${lines.join("")}<button>Download</button>`, "read_page scroll_to");
  await new Visitor(shop).declare({ name: "click" });
  await askToSee(page, shop);
  await page.getByLabel("Filter their page").fill("download");
  await expect(miniature(page)).toContainText("Nothing read so far matches.");
  while (await button(page, "Read more").isVisible()) {
    await button(page, "Read more").click();
    await settled(page);
  }
  await expect(miniature(page)).not.toContainText("Line 1 ");

  const actions = await actionsFor(page, "Download", "button");
  await expect(actions.getByRole("button")).toHaveText(["Point"]);
  await expect(button(theirPage(page), "Escape")).toHaveCount(0);
  await button(actions, "Point").click();
  await expect(shop.getByRole("button", { name: "Download" })).toBeInViewport();
  await expect(actions).toBeHidden();
  await settled(page);
  await expect(item(page, "Download", "button"), "the fresh read goes as far down").toBeFocused();

  // The other view's commands still work.
  await page.keyboard.press("f");
  await expect(page.getByRole("dialog").getByRole("combobox")).toBeFocused();
});

test("a forged outline stays text, and is drawn within bounds", async ({ page, help }) => {
  const forge = `<script>
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (frame) {
      const forge = (name, value) => (name === "json" ? JSON.stringify({ outline: window.forged }) : value);
      send.call(this, JSON.stringify(JSON.parse(frame), forge));
    };
    window.forged = '[e1] link "<img src=x>"\\nend\\nend\\n[e1] button "Twin\\n' + 'group ""\\n'.repeat(500) + "row:||||\\n".repeat(900);
  </script>`;
  const { shop } = await help(forge);
  await askToSee(page, shop);
  await expect(item(page, "<img src=x>", "link")).toBeVisible();
  await expect(miniature(page)).toContainText("The rest is too long to draw.");
  await expect(miniature(page).locator("img, a")).toHaveCount(0);
  expect(await miniature(page).locator("*").count()).toBeLessThan(2_000);

  await shop.evaluate(() => Object.assign(window, { forged: { length: 1e9 } }));
  await button(page, "Read again").click();
  await expect(miniature(page)).toContainText("The page shows nothing.");
  await expect(thread(page)).toContainText("Help");
});

test("Install's boxes rewrite the snippet, and a bad selector is named", async ({ page, open, site, api }) => {
  await open(`/sites/${site.key}/install`);
  const code = page.getByRole("group", { name: "Snippet" });
  await expect(code).not.toContainText("data-functions");
  for (const name of ["Point", "Read the page", "Click"]) await page.getByLabel(name, { exact: true }).check();
  await page.getByLabel("Click", { exact: true }).uncheck();
  await page.reload();
  await expect(code).toContainText('data-functions="read_page scroll_to"></script>');

  await page.getByRole("link", { name: "Privacy" }).click();
  const regions = page.getByRole("region", { name: "Protect parts of your pages" });
  await regions.getByLabel("Private regions").fill(".notes, .files\n\ndiv:nonsense");
  await button(regions, "Save").click();
  await expect(regions.getByRole("alert")).toContainText("Private regions, line 3: “div:nonsense”");
  await expectAccessible(page);
  await regions.getByLabel("Private regions").fill(".notes, .files\n\n#health");
  await button(regions, "Save").click();
  await expect(regions).toContainText("Saved.");
  expect(await api.get(`/sites/${site.key}/regions`)).toEqual({ private: [".notes, .files", "#health"], confirm: [] });
});

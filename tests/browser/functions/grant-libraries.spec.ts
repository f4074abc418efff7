import { servePage } from "../page-help/libraries";
import { allow, granted, promptOf } from "../support/grant";
import { expect, test } from "../support/visitor";

/** What opens a dialog, menu or list on that page, what is in it, and what pressing that makes the application believe. */
const POPUPS = [
  ["radix", "Actions", "Skip next", { action: "Skip next" }],
  ["mui", "Delivery frequency", "Weekly", { frequency: "Weekly" }],
  ["react-aria", "Actions", "Pause", { action: "Pause" }],
  ["react-select", "Delivery frequency", "Weekly", { frequency: "Weekly" }],
  ["bootstrap", "Edit address", "Save", { saved: {} }],
] as const;

// The steps mostly wait for a prompt's buttons, so the pages go side by side.
test("what a component library has open stays so while the visitor is asked about it", async ({
  browser,
  newTab,
  host,
  embed,
  api,
  site,
}) => {
  test.slow();
  await api.request("PUT", `/sites/${site.key}/policies`, { name: "click", policy: { confirm: true } });
  const play = async ([name, opener, item, believed]: (typeof POPUPS)[number]) => {
    const page = await browser.newPage();
    const visitor = await newTab(page);
    await visitor.goto(await servePage(host, name, embed.replace("data-site", 'data-functions="click" data-site')));
    const conversation = await visitor.converse();
    const opening = granted(page, () => conversation.call("click", { text: opener }));
    await expect(promptOf(page)).toContainText(`Click “${opener}`);
    await allow(page);
    expect(await opening, name).toMatchObject({ status: "ok" });

    const pressing = conversation.call("click", { text: item });
    await expect(promptOf(page).getByRole("button", { name: "Allow" })).toBeEnabled();
    await promptOf(page).getByText(`Click “${item}”?`).click();
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    expect(await pressing, name).toMatchObject({ status: "ok" });
    expect(await page.evaluate(() => state), name).toMatchObject(believed);
    await page.close();
  };
  await Promise.all(POPUPS.map(play));
});

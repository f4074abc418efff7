import { expectAccessible } from "../support/accessibility";
import { button, choose, expect, list, test } from "./fixtures";

const link = (page, name: string) => page.getByRole("link", { name, exact: true });
const inbox = (page) => page.getByRole("link", { name: /^Inbox/ });
const picker = (page) => page.getByRole("button", { name: /^Site: / });

async function pickSite(page, name: string) {
  await picker(page).click();
  await choose(page, name);
}

test("one picker chooses the site for the inbox, the site's pages and the audit log", async ({
  page,
  open,
  api,
  site,
  newVisitor,
}) => {
  const bakery = await api.post("/sites", { name: "Navigated bakery", origins: ["https://bakery.example"] });
  await api.request("PATCH", `/sites/${site.key}`, { name: "Navigated shop" });
  await (await newVisitor()).say("A question for the shop");
  const question = list(page).getByText("A question for the shop");

  await test.step("working on a site's pages hides no other site's chats", async () => {
    await open(`/sites/${site.key}/hours`);
    await pickSite(page, "Navigated bakery");
    await expect(page).toHaveURL(new RegExp(`/sites/${bakery.key}/hours$`));
    await inbox(page).click();
    await expect(picker(page)).toHaveAccessibleName("Site: All sites");
    await expect(question).toBeVisible();
    await page.keyboard.press("ControlOrMeta+k");
    await choose(page, "retention", "Privacy");
    await expect(page).toHaveURL(new RegExp(`/sites/${bakery.key}/privacy$`));
    await link(page, "Reports").click();
    await expect(page).toHaveURL(new RegExp(`/sites/${bakery.key}/reports$`));
    await expect(link(page, "Reports")).toHaveAttribute("aria-current", "page");
  });

  await test.step("a site picked in the inbox holds everywhere, and after a reload", async () => {
    await inbox(page).click();
    await pickSite(page, "Navigated shop");
    await expect(question).toBeVisible();
    await pickSite(page, "Navigated bakery");
    await page.reload();
    await expect(list(page)).toContainText("No open conversations");
    await expect(link(page, "Finish setting up Navigated bakery")).toBeVisible();
    await link(page, "Audit").click();
    await expect(page).toHaveURL(new RegExp(`/audit\\?site=${bakery.key}$`));
    await picker(page).click();
    await expectAccessible(page);
    await choose(page, "Navigated shop");
    await expect(page).toHaveURL(new RegExp(`/audit\\?site=${site.key}$`));
    await link(page, "Site").click();
    await expect(page.getByRole("navigation", { name: "Site" })).toContainText("Navigated shop");
  });

  await test.step("a chosen site that is deleted gives way to all", async () => {
    await inbox(page).click();
    await pickSite(page, "Navigated bakery");
    await expect(question).toBeHidden();
    await api.request("DELETE", `/sites/${bakery.key}`);
    await page.reload();
    await expect(question).toBeVisible();
  });
});

test("a member with one site has no picker, and only their own pages", async ({ newMember, server, site }) => {
  const { page } = await newMember("Member One");
  await link(page, "Site").click();
  const pages = page.getByRole("navigation", { name: "Site" }).getByRole("link");
  await expect(pages).toHaveText(["Install", "Replies", "Visitors"]);
  await expect(picker(page)).toHaveCount(0);
  await expect(link(page, "Reports")).toHaveCount(0);
  await page.goto(`${server.url}/sites/${site.key}/reports`);
  await expect(page.getByText("This page is for admins")).toBeVisible();
  await page.goto(`${server.url}/sites/${site.key}/identity`);
  await expect(page.getByText("This page is for admins")).toBeVisible();
});

test("a phone shows a section's list or one of its pages, and folds unused filters away", async ({
  page,
  open,
  site,
}) => {
  await page.setViewportSize({ width: 375, height: 667 });
  await open(`/sites/${site.key}`);
  await link(page, "Privacy").click();
  await expect(page.getByText("Days to keep")).toBeVisible();
  await expect(link(page, "Hours and assignment")).toBeHidden();
  await link(page, site.name).click();
  await link(page, "Flow").click();
  await expect(button(page, "Publish")).toBeInViewport();

  await link(page, "Audit").click();
  await expect(page.getByLabel("Outcome")).toBeHidden();
  await button(page, "More filters").click();
  await page.getByLabel("Outcome").selectOption("refused");
  await page.reload();
  await expect(page.getByLabel("Outcome")).toBeVisible();
});

import { expectAccessible } from "../support/accessibility";
import { Api } from "../support/api";
import { test as base, expect } from "../support/fixtures";
import { Visitor } from "../support/visitor";

const test = base.extend({
  shopper: async ({ page, demo }, use) => {
    const api = new Api(demo.url, (await demo.addMember({ email: "tester@example.com" })).token);
    const [{ key }] = (await api.get("/sites")).items;
    const shopper = new Visitor(page, api, key, demo.storefront);
    await shopper.goto();
    await use(shopper);
    expect([...shopper.warnings, ...shopper.errors]).toEqual([]);
  },
});

test("every function of the storefront does what it says", async ({ shopper, page }) => {
  const conversation = await shopper.converse();
  const result = async (name, args = {}) => {
    const call = await conversation.call(name, args);
    expect(call.error).toBeNull();
    return call.result;
  };
  const failure = async (name, args) => (await conversation.call(name, args)).error.message;

  const functions = await conversation.functions();
  expect(functions).toHaveLength(12);
  expect(functions.filter(({ callers }) => callers.includes("ai")).map(({ name }) => name)).toEqual([
    "get_cart",
    "add_to_cart",
    "get_order",
    "apply_discount",
    "scroll_to",
    "fill_field",
    "go_to",
  ]);

  expect(await result("get_cart")).toEqual({
    items: [
      { name: "Morning mug", quantity: 2, price: 24 },
      { name: "Round teapot", quantity: 1, price: 68 },
    ],
    total: 116,
    currency: "USD",
  });
  await expect(shopper.cards.last()).toContainText("Round teapot");
  expect((await result("add_to_cart", { product: "vase" })).total).toBe(152);
  await expect(page.getByRole("link", { name: "Cart 4" })).toBeVisible();
  expect((await result("apply_discount", { code: "save10" })).total).toBe(136.8);
  expect(await failure("apply_discount", { code: "FREE" })).toContain("not a valid");
  expect(await result("get_order", { orderId: "A1042" })).toMatchObject({ status: "Shipped", total: 78 });
  expect(await failure("get_order", { orderId: "B1" })).toContain("A1042, A1031, A1017");
  expect((await result("get_client_diagnostics")).viewport).toBe("1280 × 720");

  await result("scroll_to", { section: "returns" });
  await expect(page.getByRole("heading", { name: "Returns" })).toBeInViewport();
  await result("open_modal", { name: "care" });
  await page.getByRole("dialog", { name: "Care" }).getByRole("button", { name: "Close", exact: true }).click();

  expect(await failure("fill_field", { name: "city", value: "Oslo" })).toContain("go_to");
  await result("go_to", { page: "checkout" });
  await page.waitForURL(/checkout/);
  await shopper.connected();
  await result("fill_field", { name: "name", value: "<b>Sample</b>" });
  await expect(page.getByLabel("Full name")).toHaveValue("<b>Sample</b>");

  await result("resend_receipt", { orderId: "A1042" });
  await expect(page.getByText("Receipt requested for shopper@example.com.")).toBeVisible();
  await page.evaluate(() => {
    localStorage.shop = JSON.stringify({ ...JSON.parse(localStorage.shop), quantities: { mug: 9 } });
  });
  await result("reload_app_state");
  await expect(page.getByRole("link", { name: "Cart 9" })).toBeVisible();

  await Promise.all([result("clear_local_cache"), page.getByRole("button", { name: "Allow" }).click()]);
  await shopper.reload();
  await expect(page.getByRole("link", { name: "Cart 3" })).toBeVisible();
  await expect(shopper.cards.last()).toContainText("Clear local cache");
});

test("a shopper can order, and every page passes axe", async ({ shopper: _, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: "light" });
  await expectAccessible(page);
  await page.getByRole("button", { name: "Add Bud vase to cart" }).click();
  await page.getByRole("link", { name: "Cart 4" }).click();
  await page.getByRole("button", { name: "Remove one Morning mug" }).click();
  await page.getByLabel("Discount code").fill("SAVE10");
  await page.getByRole("button", { name: "Apply" }).click();
  await expectAccessible(page);

  await page.getByRole("link", { name: "Go to checkout" }).click();
  for (const label of ["Full name", "Street address", "City", "Postal code"])
    await page.getByLabel(label).fill("Sample");
  await page.getByLabel("Email").fill("shopper@example.com");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Place order" }).click();

  await expect(page.getByRole("article").first()).toContainText(/Order A1043.*\$115\.20/s);
  await expect(page.getByRole("link", { name: "Cart 0" })).toBeVisible();
  await expectAccessible(page);
});

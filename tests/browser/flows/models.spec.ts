import { button, signIn } from "../console/fixtures";
import { expectAccessible } from "../support/accessibility";
import { Api } from "../support/api";
import { expect, test } from "./fixtures";

test("an admin connects a model, mends it, chooses it for a site, and adds a secret", async ({
  page,
  model,
  startServer,
}) => {
  const server = await startServer({ PAGEHAND_ALLOW_NETWORK: "127.0.0.1" });
  const admin = await server.addMember();
  await server.addSite();
  const api = new Api(server.url, admin.token);
  const dialog = page.getByRole("dialog");
  const url = model.env.PAGEHAND_MODEL_URL;
  await page.goto(`${server.url}/settings/models`);
  await signIn(page, admin);
  await expect(page.getByText("No models")).toBeVisible();

  await button(page, "Add model").click();
  await dialog.getByLabel("Provider").selectOption("openai-compatible");
  await dialog.getByLabel("Address").fill(url);
  await dialog.getByLabel("Model name").fill("chatty");
  await dialog.getByLabel("API key").fill("sk-typed");
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("sk-typed");
  await button(dialog, "Add and check").click();
  (await model.next()).answer("It has shipped.");
  await expect(dialog.getByRole("alert")).toContainText("did not call the tool");
  await expectAccessible(page);
  await button(dialog, "Save and check").click();
  (await model.next()).end();
  await expect(dialog.getByRole("alert")).toContainText("answer was empty");

  await dialog.getByLabel("Address").fill(`${url}/other`);
  await expect(dialog).toContainText("enter the key again");
  await dialog.getByLabel("API key").fill("sk-again");
  await dialog.getByLabel("Model name").fill("capable");
  await dialog.getByText("More settings").click();
  await dialog.getByLabel("Input price").fill("0.25");
  await button(dialog, "Save and check").click();
  const check = await model.next();
  expect(check.body.model).toBe("capable");
  check.call(check.offered[0]);
  await expect(dialog).toHaveCount(0);
  const [saved, ...others] = (await api.get("/models")).items;
  expect([saved.prices, saved.has_key, others]).toEqual([{ input: 0.25, output: 0 }, true, []]);

  const sites = page.getByRole("region", { name: "Sites" });
  await sites.getByText("No model").click();
  await sites.getByLabel("Model", { exact: true }).selectOption(saved.id);
  await expect(page.getByRole("region", { name: "Chat models" })).toContainText("used by ");
  await expectAccessible(page);
  await button(page, "Delete capable").click();
  await button(dialog, "Delete model").click();
  await expect(dialog.getByRole("alert")).toContainText("uses this model");
  await button(dialog, "Cancel").click();

  await page.getByRole("link", { name: "Secrets" }).click();
  await button(page, "Add secret").click();
  await dialog.getByLabel("Name").fill("SHOP_KEY");
  await dialog.getByLabel("Value").fill("swordfish");
  await button(dialog, "Save secret").click();
  await expect(page.getByText("{{ secrets.SHOP_KEY }}")).toBeVisible();
  expect((await api.get("/flows/resources")).secrets).toEqual(["SHOP_KEY"]);
});

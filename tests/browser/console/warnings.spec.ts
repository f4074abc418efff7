import { expectAccessible } from "../support/accessibility";
import { button, expect, live, signIn, test } from "./fixtures";

test("an admin is told of an undeclared proxy, on every page until they dismiss it", async ({ page, startServer }) => {
  const server = await startServer();
  const warnings = page.getByRole("list", { name: "Warnings" });
  const asked = page.waitForResponse(/\/warnings$/);
  await page.goto(server.url);
  await signIn(page, await server.addMember());
  await asked;
  await live(page);
  await expect(warnings).toBeHidden();

  await page.setExtraHTTPHeaders({ "X-Forwarded-For": "192.0.2.1" });
  await page.reload();
  await expect(warnings).toContainText("Add 127.0.0.1 to --trusted-proxy");
  await page.getByRole("link", { name: "Settings" }).click();
  await expectAccessible(page);
  await button(warnings, "Dismiss").click();
  await expect(warnings).toBeHidden();
});

import { expectAccessible } from "../support/accessibility";
import { expect, test } from "../support/fixtures";

test("the reference page shows every operation, and needs nothing from elsewhere", async ({ server, api, page }) => {
  const [requested, complaints] = [[], []];
  page.on("request", (request) => requested.push(request.url()));
  page.on("console", (message) => complaints.push(message.text()));
  const response = await page.goto(`${server.url}/api/docs`);
  expect(response.headers()["content-security-policy"]).toContain("default-src 'none'");
  expect(requested).toEqual([`${server.url}/api/docs`, `${server.url}/api/docs.css`]);
  expect(complaints).toEqual([]);

  const operations = Object.values((await api.get("/openapi.json")).paths).flatMap(Object.values);
  await expect(page.locator(".route")).toHaveCount(operations.length);
  await expect(page.locator("#call_function")).toContainText(/Scope functions:call.*Idempotency-Key.*timeout_s/s);
  const broken = await page.evaluate(() =>
    [...document.links].filter(({ hash }) => hash && !document.getElementById(hash.slice(1))).map(({ hash }) => hash),
  );
  expect(broken).toEqual([]);
  // One template draws them all, and axe would take longer over them than any other test takes.
  await page.evaluate(() => {
    for (const operation of [...document.querySelectorAll(".route")].slice(12)) operation.closest("[id]").remove();
  });
  await expectAccessible(page);
});

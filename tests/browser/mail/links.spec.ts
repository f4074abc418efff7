import { expectAccessible } from "../support/accessibility";
import { expect, test } from "../support/fixtures";

test.use({ locale: "de-AT" });

test("a link that was cut off leads to a page that says so, in the browser's language", async ({ page, server }) => {
  for (const rest of ["", "/abc", "/abc/", "/abc/unsub", "/abc/chat", "/abc/unsubscribe", "/%ff/chat"]) {
    const response = await page.goto(`${server.url}/mail${rest}`);
    expect(response.status(), rest).toBe(rest.includes("%") ? 400 : 404);
    await expect(page.getByRole("main")).toContainText("Kopieren Sie den ganzen Link");
  }
  await expectAccessible(page);
});
